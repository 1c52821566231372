import type { Caller } from "@cubisect/model";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { cache } from "../service/cache.ts";
import { fetchJson } from "../service/request.ts";
import { saveSession, signingIn } from "../service/session.ts";
import { Field } from "../ui/field.tsx";
import { Refused } from "../ui/states.tsx";

export function SignIn() {
  const asked = signingIn.useValue();
  return asked && <Dialog afterwards={asked.afterwards} />;
}

const showModal = (dialog: HTMLDialogElement | null) => dialog?.showModal();

function Dialog({ afterwards }: { afterwards?: () => void }) {
  const [typed, setTyped] = useState("");
  const check = useMutation({
    async mutationFn(token: string) {
      saveSession({ ...(await fetchJson<Caller>("/me", { token })), token });
      signingIn.set(null);
      cache.invalidateQueries({ predicate: ({ state }) => state.status === "error" });
      afterwards?.();
    },
  });
  return (
    <dialog ref={showModal} onClose={() => signingIn.set(null)} aria-labelledby="sign-in">
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          check.mutate(typed.trim());
        }}
      >
        <h2 id="sign-in">Sign in</h2>
        <Field
          label="Token"
          hint={
            <>
              An admin makes one with <code>cubisect token create NAME</code>. This browser keeps it until you
              sign out.
            </>
          }
        >
          <input
            type="password"
            required
            pattern="\s*[!-~][ -~]*"
            title="A token has only plain letters, digits and punctuation."
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        </Field>
        <Refused error={check.error} />
        <div className="row end">
          <button type="button" onClick={(event) => event.currentTarget.closest("dialog")?.close()}>
            Cancel
          </button>
          <button type="submit" className="primary" disabled={check.isPending}>
            Sign in
          </button>
        </div>
      </form>
    </dialog>
  );
}
