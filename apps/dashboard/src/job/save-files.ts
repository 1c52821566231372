import type { Job } from "@cubisect/model";
import { type ExportedFile, exportedFiles, portableInput } from "@cubisect/report";
import { type Zippable, zipSync } from "fflate";

/** In a zip, the upper half of a Unix file's attributes is its type and mode. */
const UNIX = 3;
const attributesOf = (isExecutable = false) => (isExecutable ? 0o100755 : 0o100644) * 2 ** 16;

/** The reproducer, and the files that the job's options name. A single file comes as it is. */
export function saveInput({ id, request }: Job): void {
  const { files } = portableInput(request);
  const [only, another] = files;
  if (only && !another && !only.name.includes("/")) save(only.name, only.bytes);
  else saveZip(`job-${id}`, files);
}

export function saveExport(job: Job): void {
  saveZip(`export-${job.id}`, exportedFiles(job));
}

function saveZip(folder: string, files: ExportedFile[]): void {
  const entries: Zippable = Object.fromEntries(
    files.map(({ name, bytes, isExecutable }) => [
      `${folder}/${name}`,
      [bytes, { os: UNIX, attrs: attributesOf(isExecutable) }],
    ]),
  );
  save(`${folder}.zip`, zipSync(entries));
}

function save(name: string, bytes: Uint8Array): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([Uint8Array.from(bytes)], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  // The browser reads the address after the click has returned.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
