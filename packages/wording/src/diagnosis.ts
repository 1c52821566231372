import type { Diagnosis, Files } from "@cubisect/model";
import type { Fact, Phrase } from "./document.ts";
import { plural } from "./phrases.ts";
import { code, text } from "./spans.ts";

/** "illegal address", " in fill at repro.cu:3" and "write of 4 bytes by every odd thread". */
export function diagnosisParts({ kind, kernel, file, line, access, bytes, threads }: Diagnosis) {
  const place: Phrase = [
    ...(kernel ? [" in ", code(kernel)] : []),
    ...(file ? [" at ", code(line ? `${file}:${line}` : file)] : []),
  ];
  const how = [access, access && bytes && `of ${plural(bytes, "byte")}`, threads && `by ${threads}`];
  return { fault: kind.replaceAll("-", " "), place, access: how.filter(Boolean).join(" ") };
}

export function diagnosisFact(diagnosis: Diagnosis, files: Files): Fact {
  const { fault, place, access } = diagnosisParts(diagnosis);
  const { file, line, hint } = diagnosis;
  const source = file && line && Object.hasOwn(files, file) && files[file]?.split("\n")[line - 1]?.trim();
  return {
    topic: "diagnosis",
    label: "Diagnosis",
    lines: [[text(fault), ...place], ...(access ? [[text(access)]] : [])],
    remarks: hint ? [text(hint)] : [],
    ...(source && { source: { line, text: source } }),
  };
}
