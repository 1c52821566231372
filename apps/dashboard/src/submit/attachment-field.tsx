import { type FILE_OPTIONS, JobOptions, namedFiles } from "@cubisect/model";
import { X } from "lucide-react";
import { Field } from "../ui/field.tsx";
import { base64Of } from "./base64.ts";
import type { Editing } from "./draft.ts";

const DEFAULTS = JobOptions.parse({});

/** An option that names files of the user's, which go with the request. */
export function AttachmentField(props: Editing & { name: (typeof FILE_OPTIONS)[number]; label: string }) {
  const { name, label, draft, edit } = props;
  const takesSeveral = Array.isArray(DEFAULTS[name]);
  const chosen = namedFiles({ [name]: draft[name] }).map((file) => file.name);
  const choose = async (files: File[]) => {
    const names = files.map((file) => file.name);
    const read = await Promise.all(files.map(async (file) => [file.name, await base64Of(file)]));
    const others = Object.entries(draft.attachments ?? {}).filter(([held]) => !chosen.includes(held));
    const value: Record<string, unknown> = { [name]: takesSeveral ? names : names[0] };
    edit({ ...value, attachments: Object.fromEntries([...others, ...read]) });
  };
  if (chosen.length === 0) {
    return (
      <Field label={label}>
        <input
          type="file"
          multiple={takesSeveral}
          onChange={({ target }) => choose([...(target.files ?? [])])}
        />
      </Field>
    );
  }
  return (
    <div className="removable">
      <Field label={label}>
        <input readOnly value={chosen.join(", ")} />
      </Field>
      <button
        type="button"
        className="quiet"
        aria-label={`Remove ${chosen.join(", ")}`}
        onClick={() => choose([])}
      >
        <X />
      </button>
    </div>
  );
}
