import type { Diagnosis, Files } from "@cubisect/model";
import type { Fact, Phrase } from "./document.ts";
import { plural } from "./phrases.ts";
import { code, text } from "./spans.ts";

/** "illegal address", " in fill at repro.cu:3" and "write of 4 bytes by every odd thread". */
export function diagnosisParts(diagnosis: Diagnosis) {
  const { kind, kernel, file, line, access, bytes, threads, other, launchedAt } = diagnosis;
  const place: Phrase = [
    ...(kernel ? [" in ", code(kernel)] : []),
    ...(file ? [" at ", code(line ? `${file}:${line}` : file)] : []),
    ...(other?.line
      ? [` with a ${other.access ?? "second access"} at `, code(`${other.file}:${other.line}`)]
      : []),
    ...(launchedAt ? [", launched from ", code(`${launchedAt.file}:${launchedAt.line}`)] : []),
  ];
  const how = [access, access && bytes && `of ${plural(bytes, "byte")}`, threads && `by ${threads}`];
  return { fault: kind.replaceAll("-", " "), place, access: how.filter(Boolean).join(" ") };
}

/** The kernel's own line if the reproducer holds it, and else the script's. */
export function lineToShow(diagnosis: Diagnosis, files: Files): Pick<Diagnosis, "file" | "line"> {
  const { file, launchedAt } = diagnosis;
  return launchedAt && !(file && Object.hasOwn(files, file)) ? launchedAt : diagnosis;
}

export function diagnosisFact(diagnosis: Diagnosis, files: Files): Fact {
  const { fault, place, access } = diagnosisParts(diagnosis);
  const { hint } = diagnosis;
  const { file, line } = lineToShow(diagnosis, files);
  const source = file && line && Object.hasOwn(files, file) && files[file]?.split("\n")[line - 1]?.trim();
  return {
    topic: "diagnosis",
    label: "Diagnosis",
    lines: [[text(fault), ...place], ...(access ? [[text(access)]] : [])],
    remarks: hint ? [text(hint)] : [],
    ...(source && { source: { line, text: source } }),
  };
}
