import { ECOSYSTEMS } from "@cubisect/model";
import { useState } from "react";
import { Field } from "../ui/field.tsx";

/** A package's name. Versions that are typed after an @ go to their own field. */
export function PackageField({ spec, onChange }: { spec: string; onChange: (spec: string) => void }) {
  const [isTypingVersions, setTypingVersions] = useState(false);
  const name = spec.replace(/@.*/s, "");
  return (
    <Field label="Package">
      <input
        placeholder={ECOSYSTEMS.map((ecosystem) => `${ecosystem}:NAME`).join(", ")}
        value={isTypingVersions ? spec : name}
        onChange={({ target: { value } }) => {
          const hasVersions = value.includes("@");
          onChange(hasVersions || isTypingVersions ? value : value + spec.slice(name.length));
          setTypingVersions(hasVersions);
        }}
        onBlur={() => {
          setTypingVersions(false);
          if (spec.endsWith("@")) onChange(name);
        }}
      />
    </Field>
  );
}
