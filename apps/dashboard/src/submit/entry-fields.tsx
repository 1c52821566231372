import { LANGUAGE_TITLES, Language } from "@cubisect/model";
import { Field } from "../ui/field.tsx";
import type { Editing } from "./draft.ts";

/** Which of the reproducer's files is run, and as what. */
export function EntryFields({ draft: { files, entry, language }, edit }: Editing) {
  return (
    <div className="pair">
      <Field label="Entry">
        <select value={entry ?? ""} onChange={({ target }) => edit({ entry: target.value || undefined })}>
          <option value="">Found by itself</option>
          {Object.keys(files).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Field>
      <Field label="Language">
        <select
          value={language ?? ""}
          onChange={({ target }) => edit({ language: Language.safeParse(target.value).data })}
        >
          <option value="">By the file's name</option>
          {Language.options.map((one) => (
            <option key={one} value={one}>
              {LANGUAGE_TITLES[one]}
            </option>
          ))}
        </select>
      </Field>
    </div>
  );
}
