import { X } from "lucide-react";
import { Field } from "../ui/field.tsx";
import type { Editing } from "./draft.ts";

const LABELS = ["Old environment's lockfile", "New environment's lockfile"];

/** Two saved environments. They are sent byte for byte, since some are UTF-16. */
export function Lockfiles({ draft, edit }: Editing) {
  const names = draft.lockfiles?.split(",") ?? ["", ""];
  const others = (dropped: string[]) =>
    Object.fromEntries(Object.entries(draft.attachments ?? {}).filter(([name]) => !dropped.includes(name)));
  const set = (side: number, name: string, base64?: string) => {
    const next = names.with(side, name);
    const attachments = {
      ...others(names.slice(side, side + 1)),
      ...(base64 !== undefined && { [name]: base64 }),
    };
    edit({ lockfiles: next.some(Boolean) ? next.join() : undefined, attachments });
  };
  const choose = async (side: number, file: File) => {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const name = file.name.replaceAll(",", "_");
    const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    set(side, names.includes(name) ? `${side === 0 ? "old" : "new"}-${name}` : name, base64);
  };
  return (
    <div className="pair">
      {LABELS.map((label, side) =>
        names[side] ? (
          <div key={label} className="removable">
            <Field label={label}>
              <input readOnly value={names[side]} />
            </Field>
            <button
              type="button"
              className="quiet"
              aria-label={`Remove ${names[side]}`}
              onClick={() => set(side, "")}
            >
              <X />
            </button>
          </div>
        ) : (
          <Field key={label} label={label}>
            <input
              type="file"
              onChange={({ target }) => target.files?.[0] && choose(side, target.files[0])}
            />
          </Field>
        ),
      )}
    </div>
  );
}
