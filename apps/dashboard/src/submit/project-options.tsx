import { needsNoReproducer } from "@cubisect/model";
import { useState } from "react";
import { AttachmentField } from "./attachment-field.tsx";
import type { Editing } from "./draft.ts";
import { OptionField } from "./options.tsx";

/** Folded away, unless the job that is being changed has some of them. */
export function ProjectOptions(editing: Editing) {
  const { draft } = editing;
  const [isOpen, setOpen] = useState(
    needsNoReproducer(draft) || Boolean(draft.take?.length || draft.patch?.length),
  );
  return (
    <details className="folded" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>The project's own build and tests</summary>
      {isOpen && (
        <div className="stack">
          <small>With a test or a command, the job needs no reproducer.</small>
          <OptionField name="test" {...editing} />
          <OptionField name="build" {...editing} />
          <OptionField name="run" {...editing} />
          <div className="pair">
            <OptionField name="take" {...editing} />
            <AttachmentField name="patch" label="Patches" {...editing} />
          </div>
        </div>
      )}
    </details>
  );
}
