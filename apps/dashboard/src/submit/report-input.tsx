import { EXTENSIONS, LANGUAGE_TITLES, Language } from "@cubisect/model";
import { useMutation } from "@tanstack/react-query";
import { Paperclip, X } from "lucide-react";
import { type DragEvent, useRef } from "react";
import { Panel } from "../ui/page.tsx";
import { Refused } from "../ui/states.tsx";
import { base64Of } from "./base64.ts";
import { changed, type Report } from "./report.ts";

const extensions = new Map(EXTENSIONS);

/** The service tells what pasted text is by the file name that it is sent under. */
const PASTED_FILES = [
  ["report.md", "a bug report"],
  ...Language.options.map((language) => [
    `repro.${extensions.get(language)?.[0]}`,
    LANGUAGE_TITLES[language],
  ]),
];

export function ReportInput({
  report: input,
  onChange,
}: {
  report: Report;
  onChange: (report: Report) => void;
}) {
  const chooser = useRef<HTMLInputElement>(null);
  const change = (changes: Parameters<typeof changed>[1]) => onChange(changed(input, changes));
  const { mutate: load, error } = useMutation({
    mutationFn: (files: File[]) =>
      Promise.all(files.map(async (file) => ({ name: file.name, base64: await base64Of(file) }))),
    onSuccess: (files) => change({ files }),
  });
  const takeFiles = (event: DragEvent) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") load([...event.dataTransfer.files]);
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
          load([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the button in it does the same by keyboard
    <div className="stack" onDragOver={takeFiles} onDrop={takeFiles}>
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
      <Refused error={error} />
    </div>
  );
}
