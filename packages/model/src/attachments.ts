import * as z from "zod";
import { InputError } from "./errors.ts";
import { lockfilesOf } from "./lockfiles.ts";
import { flagOf, type JobOptions } from "./options.ts";
import type { Files } from "./reproducer.ts";

/** The options that name files of the client. A request carries those files as its `attachments`. */
export const FILE_OPTIONS = ["stdin", "patch", "lockfiles"] as const satisfies (keyof JobOptions)[];
type FileOption = (typeof FILE_OPTIONS)[number];

export const MAX_ATTACHED_BYTES = 12 * 2 ** 20;
export const ATTACHMENTS_TOO_LARGE = `The files of ${FILE_OPTIONS.map(flagOf).join(" and ")} may hold ${MAX_ATTACHED_BYTES / 2 ** 20} MiB together. Put large input in --data.`;

export const Attachments = z
  .record(z.string(), z.base64("must be Base64, with no line breaks"))
  .describe("The files that options such as `stdin` name: each one's name as given, and its bytes in Base64");

/** The files that a request holds. */
export interface HeldFiles {
  files: Files;
  binaryFiles?: Files;
  attachments?: Files;
}

/** Every file that these options name. The options need not have been checked yet. */
export function namedFiles(
  options: Partial<Record<FileOption, unknown>>,
): { option: string; name: string }[] {
  return FILE_OPTIONS.flatMap((option) =>
    [options[option]]
      .flat()
      .flatMap((value) => (option === "lockfiles" && typeof value === "string" ? lockfilesOf(value) : value))
      .flatMap((name) => (typeof name === "string" && name ? { option, name } : [])),
  );
}

/** The bytes of a file that an option names: an attachment, or else one of the reproducer's files. */
export function attachedFile(
  { files, binaryFiles, attachments }: HeldFiles,
  name: string,
): Uint8Array | undefined {
  const among = (some: Files = {}) => (Object.hasOwn(some, name) ? some[name] : undefined);
  const base64 = among(attachments) ?? among(binaryFiles);
  if (base64 !== undefined) return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const text = among(files);
  return text === undefined ? undefined : new TextEncoder().encode(text);
}

export function checkAttachments(request: HeldFiles & Pick<JobOptions, FileOption>): void {
  const { files, binaryFiles, attachments = {} } = request;
  const held = Object.keys({ ...files, ...binaryFiles, ...attachments });
  const absent = namedFiles(request).find(({ name }) => !held.includes(name));
  if (absent) {
    throw new InputError(
      `${flagOf(absent.option)} ${absent.name} is not among the files that were sent, and a service reads none of its own. ` +
        "Send it with the reproducer, or in `attachments`.",
    );
  }
  const characters = Object.values(attachments).reduce((sum, base64) => sum + base64.length, 0);
  if (characters > (MAX_ATTACHED_BYTES / 3) * 4) throw new InputError(ATTACHMENTS_TOO_LARGE);
}
