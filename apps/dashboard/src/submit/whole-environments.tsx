import { useState } from "react";
import type { Editing } from "./draft.ts";
import { Lockfiles } from "./lockfiles.tsx";
import { OptionField } from "./options.tsx";

/** Folded away, unless the report or the job that is being changed has an image or lockfiles. */
export function WholeEnvironments({ pinned, ...editing }: Editing & { pinned: boolean }) {
  const { image, lockfiles } = editing.draft;
  const [isOpened, setOpened] = useState(false);
  const takesLockfiles = !pinned || Boolean(lockfiles);
  return (
    <details
      className="folded"
      open={isOpened || Boolean(image || lockfiles)}
      onToggle={({ currentTarget }) => setOpened(currentTarget.open)}
    >
      <summary>An image{takesLockfiles && ", or two saved environments"}</summary>
      <div className="stack">
        <OptionField name="image" {...editing} />
        {takesLockfiles && <Lockfiles {...editing} />}
      </div>
    </details>
  );
}
