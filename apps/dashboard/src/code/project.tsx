import { attachedFile, type JobRequest, needsNoReproducer } from "@cubisect/model";
import { Download } from "lucide-react";
import { Facts } from "../ui/names.tsx";
import { Panel } from "../ui/page.tsx";
import { Listing } from "./listing.tsx";
import { sourceLines } from "./source.tsx";

/** The project's own build and test, and what is laid over every candidate. */
export function Project({ request }: { request: JobRequest }) {
  const { test, build, run, take, patch } = request;
  const asCode = (text: string | undefined) => text && <code className="typed">{text}</code>;
  return (
    <>
      {(needsNoReproducer(request) || take.length > 0) && (
        <Panel title="Build and test">
          <div className="padded">
            <Facts
              facts={{
                Build: asCode(build),
                Test: asCode(test),
                Run: asCode(run),
                Taken: asCode(take.join("\n")),
              }}
            />
          </div>
        </Panel>
      )}
      {[...new Set(patch)].map((name) => (
        <Patch key={name} name={name} bytes={attachedFile(request, name)} />
      ))}
    </>
  );
}

/** It can be saved, because the job's command needs the file. */
function Patch({ name, bytes }: { name: string; bytes: Uint8Array | undefined }) {
  if (!bytes) return null;
  const save = () => {
    const href = URL.createObjectURL(new Blob([bytes.slice()]));
    Object.assign(document.createElement("a"), { href, download: name.replace(/.*\//s, "") }).click();
    URL.revokeObjectURL(href);
  };
  const actions = (
    <button type="button" aria-label={`Save ${name}`} onClick={save}>
      <Download /> Save
    </button>
  );
  return (
    <Panel title="Patch" detail={<code>{name}</code>} actions={actions}>
      <Listing file={name} lines={sourceLines(new TextDecoder().decode(bytes))} />
    </Panel>
  );
}
