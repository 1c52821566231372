import { Plus, X } from "lucide-react";
import type { Editing } from "./draft.ts";
import { OptionField } from "./options.tsx";
import { PackageField } from "./package-field.tsx";
import { VersionField } from "./version-field.tsx";

/** What varies, and what is pinned. */
export function Axes({ pinned, ...editing }: Editing & { pinned: boolean }) {
  const { draft, edit, follow } = editing;
  const packages = draft.package ?? [];
  return (
    <>
      {follow !== "toolkit" && (
        <VersionField
          label="CUDA toolkit"
          source="toolkit"
          pin={pinned}
          value={draft.toolkit ?? ""}
          onChange={(toolkit) => edit({ toolkit })}
        />
      )}
      {packages.map((spec, index) => {
        const [name = "", versions = ""] = spec.split("@");
        const set = (next: string) => edit({ package: packages.with(index, next) });
        return (
          <div key={index} className="stack tight">
            <div className="removable">
              <PackageField spec={spec} onChange={set} />
              <button
                type="button"
                className="quiet"
                aria-label={`Remove the package ${name}`}
                onClick={() => edit({ package: packages.toSpliced(index, 1) })}
              >
                <X />
              </button>
            </div>
            {name.replace(/\[.*/, "") !== follow && (
              <VersionField
                label="Its releases"
                source={name.trim()}
                registry={draft.registry}
                pin={pinned}
                value={versions}
                onChange={(range) => set(range ? `${name}@${range}` : name)}
              />
            )}
          </div>
        );
      })}
      <div>
        <button type="button" onClick={() => edit({ package: [...packages, ""] })}>
          <Plus /> Add a package
        </button>
      </div>
      <div className="pair">
        <OptionField name="repo" draft={draft} edit={edit} />
        {!follow?.startsWith("branch:") && <OptionField name="commits" {...editing} />}
      </div>
    </>
  );
}
