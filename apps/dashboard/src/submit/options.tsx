import { JobOptions } from "@cubisect/model";
import { useState } from "react";
import { Check, Field } from "../ui/field.tsx";
import { AttachmentField } from "./attachment-field.tsx";
import { CONTROLS, MORE } from "./controls.ts";
import type { Editing } from "./draft.ts";

const DEFAULTS = JobOptions.parse({});

export function OptionField({ name, draft, edit, follow }: Editing & { name: keyof typeof CONTROLS }) {
  const { label, type, inWatch, placeholder: usual = DEFAULTS[name]?.toString() } = CONTROLS[name];
  const placeholder = (follow !== undefined && inWatch) || usual;
  const value = draft[name];
  const set = (next: unknown) => edit({ [name]: next });
  if (type === "switch")
    return <Check label={label} checked={Boolean(value ?? DEFAULTS[name])} onChange={set} />;
  if (type === "lines" || type === "command") {
    const text = [value ?? []].flat().join("\n");
    return (
      <Field label={label}>
        <textarea
          rows={text.split("\n").length}
          placeholder={placeholder}
          value={text}
          onChange={({ target }) => set(type === "lines" ? target.value.split("\n") : target.value)}
        />
      </Field>
    );
  }
  return (
    <Field label={label}>
      <input
        type={type}
        step={type === "number" ? "any" : undefined}
        placeholder={placeholder}
        value={typeof value === "number" ? value : String(value ?? "")}
        onChange={({ target }) =>
          set(type === "number" && target.value ? target.valueAsNumber : target.value)
        }
      />
    </Field>
  );
}

export function MoreOptions(editing: Editing) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="folded" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>More options</summary>
      <div className="pair">
        {(Object.keys(MORE) as (keyof typeof MORE)[]).map((name) => (
          <OptionField key={name} name={name} {...editing} />
        ))}
        {isOpen && <AttachmentField name="stdin" label="The program's standard input" {...editing} />}
      </div>
    </details>
  );
}
