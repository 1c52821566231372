import type { Files, ReadError } from "@cubisect/model";
import { useState } from "react";
import { Panel } from "../ui/page.tsx";
import { FileMenu, fileOrFirst } from "./file-menu.tsx";
import { Listing } from "./listing.tsx";
import { sourceLines, withRemark } from "./source.tsx";

/** A reproducer's files, with the error beneath its line if that is in one of them. */
export function Reproducer({
  title = "Reproducer",
  files,
  binaryFiles = {},
  error,
}: {
  title?: string;
  files: Files;
  binaryFiles?: Files;
  error?: ReadError;
}) {
  const binaries = Object.keys(binaryFiles);
  const names = Object.keys(files);
  const [picked = error?.file, setName] = useState<string>();
  if (names.length === 0) return null;
  const [name, text] = fileOrFirst(files, picked);
  const lines = sourceLines(text);
  return (
    <Panel title={title} actions={<FileMenu names={names} name={name} onChange={setName} />}>
      <Listing
        key={name}
        file={name}
        lines={name === error?.file ? withRemark(lines, error.line, error.message) : lines}
      />
      {binaries.length > 0 && <p className="padded">Binary files: {binaries.join(", ")}</p>}
    </Panel>
  );
}
