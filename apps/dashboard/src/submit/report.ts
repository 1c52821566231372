/** What was pasted or dropped. */
export interface Report {
  text: string;
  /** The service tells what pasted text is by the file name that it is sent under. */
  name: string;
  /** Dropped files take the place of the text. */
  files: { name: string; base64: string }[];
  /** Rises with every change. */
  revision: number;
  /** Rises when it is replaced by another report. */
  serial: number;
}

export const NO_REPORT: Report = { text: "", name: "report.md", files: [], revision: 0, serial: 0 };

export function isEmpty({ text, files }: Report): boolean {
  return files.length === 0 && text.trim() === "";
}

export function changed(report: Report, changes: Partial<Pick<Report, "text" | "name" | "files">>): Report {
  const { text = report.text, files } = changes;
  const isAnother = files !== undefined || keptOf(report.text, text) < report.text.length / 2;
  return { ...report, ...changes, revision: report.revision + 1, serial: report.serial + Number(isAnother) };
}

/** How many characters at the start and the end of a text an edit has left alone. */
function keptOf(before: string, after: string): number {
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (start + end < most && before.at(-1 - end) === after.at(-1 - end)) end++;
  return start + end;
}

export function formOf({ text, name, files }: Report): FormData {
  const form = new FormData();
  if (files.length === 0) form.append("file", new File([text], name));
  for (const file of files) {
    const bytes = Uint8Array.from(atob(file.base64), (character) => character.charCodeAt(0));
    form.append("file", new File([bytes], file.name));
  }
  return form;
}
