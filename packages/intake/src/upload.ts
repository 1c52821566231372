import { InputError } from "@cubisect/model";

/** A file as it arrived: from disk, a request or an archive. */
export interface Upload {
  name: string;
  bytes: Uint8Array;
}

/** Files, and the names of those that were passed over while gathering them. */
export interface Bundle {
  uploads: Upload[];
  leftOut: string[];
}

/** The limit for one file, and for a whole archive or folder before its build products are left out. */
export const MAX_UPLOAD_BYTES = 32 * 2 ** 20;
export const MAX_ENTRIES = 5000;

export const ARCHIVE = /\.(zip|tar|tgz|gz|xz|bz2|zst|7z|rar)$/i;

export function tooLarge(name: string): InputError {
  return new InputError(
    `${name} holds more than ${MAX_UPLOAD_BYTES / 2 ** 20} MiB or ${MAX_ENTRIES} files. ` +
      "Keep only the reproducer's sources in it; a whole project goes in --repo.",
  );
}

const CLUTTER = /^(\.(?!\.?$).+|__MACOSX|__pycache__|node_modules|venv|CMakeFiles|cmake-build-.*|.*~)$/;

/** Whether a path lies in what version control, an editor or a build leaves behind. */
export function isClutter(path: string): boolean {
  return path.split("/").some((part) => CLUTTER.test(part));
}

export function isBinary({ bytes }: Upload): boolean {
  return bytes.includes(0);
}

/** Drops a BOM. A stray byte, as in a Latin-1 comment, becomes U+FFFD. */
export function textOf(upload: Upload): string {
  if (isBinary(upload)) throw new InputError(`${upload.name} is binary, or UTF-16. Save it as UTF-8 text.`);
  return new TextDecoder().decode(upload.bytes);
}
