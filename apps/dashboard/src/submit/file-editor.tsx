import { useState } from "react";
import { FileMenu, fileOrFirst } from "../code/file-menu.tsx";
import { Panel } from "../ui/page.tsx";
import type { Editing } from "./draft.ts";

export function FileEditor({ draft: { files }, edit }: Editing) {
  const names = Object.keys(files);
  const [picked, pick] = useState<string>();
  const [name, text] = fileOrFirst(files, picked);
  return (
    <Panel title="What will run" actions={<FileMenu names={names} name={name} onChange={pick} />}>
      <textarea
        className="editor mono"
        aria-label={`The text of ${name}`}
        spellCheck={false}
        wrap="off"
        rows={16}
        value={text}
        onChange={(event) => edit({ files: { ...files, [name]: event.target.value } })}
      />
    </Panel>
  );
}
