import { listed } from "@cubisect/wording";
import { CircleHelp } from "lucide-react";
import { Check, Field } from "../ui/field.tsx";
import { Notice } from "../ui/states.tsx";
import type { Editing } from "./draft.ts";

const MOST_ASKED = 5;

/** Asks for the files without which no candidate would build. */
export function LackedFiles(
  props: Editing & { names: string[]; isWaived: boolean; onWaive: (isWaived: boolean) => void },
) {
  const { names, draft, edit } = props;
  const asked = names.slice(0, MOST_ASKED);
  const add = async (name: string, file: File | undefined) => {
    if (file) edit({ files: { ...draft.files, [name]: await file.text() } });
  };
  return (
    <Notice tone="warn" icon={CircleHelp}>
      <div className="stack tight">
        <p>
          <strong>Missing.</strong> The code needs {listed(asked)}. Add that here or to the report, or give
          the repository that has it.
        </p>
        {asked.map((name) => (
          <Field key={name} label={`Add ${name}`}>
            <input type="file" onChange={({ target }) => add(name, target.files?.[0])} />
          </Field>
        ))}
        <Check label="Go on without it" checked={props.isWaived} onChange={props.onWaive} />
      </div>
    </Notice>
  );
}
