import { EXTENSIONS, LANGUAGE_TITLES, Language } from "@cubisect/model";
import { Paperclip, X } from "lucide-react";
import { type DragEvent, useRef, useState } from "react";
import { Panel } from "../ui/page.tsx";

/** What was pasted or dropped, ready to send. */
export interface Report {
  serial: number;
  form: FormData;
}

const extensions = new Map(EXTENSIONS);

/** The service tells what pasted text is by the file name that it is sent under. */
const PASTED_FILES = [
  ["report.md", "a bug report"],
  ...Language.options.map((language) => [
    `repro.${extensions.get(language)?.[0]}`,
    LANGUAGE_TITLES[language],
  ]),
];

let serial = 0;

export function ReportInput({ onChange }: { onChange: (report: Report | undefined) => void }) {
  const [input, setInput] = useState({ text: "", name: "report.md", files: [] as File[] });
  const chooser = useRef<HTMLInputElement>(null);
  const change = (changes: Partial<typeof input>) => {
    const next = { ...input, ...changes };
    const pasted = next.text.trim() ? [new File([next.text], next.name)] : [];
    const form = new FormData();
    for (const file of next.files.length > 0 ? next.files : pasted) form.append("file", file);
    setInput(next);
    onChange(form.has("file") ? { serial: ++serial, form } : undefined);
  };
  const takeFiles = (event: DragEvent) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") change({ files: [...event.dataTransfer.files] });
  };

  const actions = (
    <>
      {input.files.length === 0 && (
        <select
          aria-label="Read the text as"
          value={input.name}
          onChange={(event) => change({ name: event.target.value })}
        >
          {PASTED_FILES.map(([name, label]) => (
            <option key={name} value={name}>
              Read as {label}
            </option>
          ))}
        </select>
      )}
      <button type="button" onClick={() => chooser.current?.click()}>
        <Paperclip /> Choose files…
      </button>
      <input
        ref={chooser}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          change({ files: [...(target.files ?? [])] });
          target.value = "";
        }}
      />
    </>
  );
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the button in it does the same by keyboard
    <div onDragOver={takeFiles} onDrop={takeFiles}>
      <Panel title="Report or code" actions={actions}>
        {input.files.length > 0 ? (
          <div className="row apart padded">
            <code>{input.files.map(({ name }) => name).join(", ")}</code>
            <button type="button" className="quiet" onClick={() => change({ files: [] })}>
              <X /> Remove
            </button>
          </div>
        ) : (
          <textarea
            className="editor mono"
            aria-label="Report or code"
            placeholder="Paste an issue, a forum post or a program. Or drop source files, or an archive, here."
            spellCheck={false}
            rows={12}
            value={input.text}
            onChange={(event) => change({ text: event.target.value })}
          />
        )}
      </Panel>
    </div>
  );
}
