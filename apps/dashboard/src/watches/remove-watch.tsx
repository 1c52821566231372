import { Trash2 } from "lucide-react";
import { useId, useRef } from "react";
import { useLocation } from "wouter";
import { useWrite } from "../service/write.ts";
import { Refused } from "../ui/states.tsx";

/** A button that asks before it removes the watch. */
export function RemoveWatch({ name }: { name: string }) {
  const [, navigate] = useLocation();
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const remove = useWrite(() => navigate("/watches"));
  return (
    <>
      <button type="button" onClick={() => dialog.current?.showModal()}>
        <Trash2 /> Remove…
      </button>
      <dialog ref={dialog} aria-labelledby={heading}>
        <div className="stack">
          <h2 id={heading}>Remove {name}?</h2>
          <p>Its points and alerts are deleted with it. Its jobs are kept.</p>
          <Refused error={remove.error} />
          <div className="row end">
            <button type="button" onClick={() => dialog.current?.close()}>
              Cancel
            </button>
            <button
              type="button"
              className="primary"
              disabled={remove.isPending}
              onClick={() => remove.write(`/watches/${encodeURIComponent(name)}`, { method: "DELETE" })}
            >
              Remove the watch
            </button>
          </div>
        </div>
      </dialog>
    </>
  );
}
