import { attachedFile, type JobRequest, lockfilesOf, required } from "@cubisect/model";
import { commandLine } from "./command-line.ts";
import { type ExportedFile, reproducerFiles } from "./export/files.ts";

/** A job's files as they are handed to someone else, and the command that starts the same job in their folder. */
export function portableInput(request: JobRequest): { files: ExportedFile[]; command: string } {
  const own = reproducerFiles(request);
  const attached = Object.keys(request.attachments ?? {});
  if (attached.length === 0) return { files: own, command: commandLine(request) };

  // A folder is read whole, so the other files must lie outside it.
  const folder = own.length > 1 ? "reproducer" : undefined;
  const files = own.map((file) => (folder ? { ...file, name: `${folder}/${file.name}` } : file));
  // They were named by their paths on the submitter's machine.
  const names = new Map<string, string>();
  for (const path of attached) {
    let name = path.replace(/.*\//s, "").replace(/^[.-]*/, "") || "input";
    while (name === folder || files.some((file) => file.name.split("/")[0] === name)) name = `other-${name}`;
    names.set(path, name);
    files.push({ name, bytes: required(attachedFile(request, path), "An attachment") });
  }
  const renamed = (path: string) => names.get(path) ?? path;
  const { stdin, patch, lockfiles } = request;
  const moved = {
    stdin: stdin && renamed(stdin),
    patch: patch.map(renamed),
    lockfiles: lockfiles && lockfilesOf(lockfiles).map(renamed).join(),
  };
  return { files, command: commandLine({ ...request, ...moved }, folder) };
}
