import { InputError } from "@cubisect/model";
import { isCondaList, readCondaList, readEnvironmentFile } from "./conda.ts";
import { readManifest } from "./julia.ts";
import type { Lockfile } from "./lockfile.ts";
import { readPip } from "./pip.ts";
import { readUvLock } from "./uv-lock.ts";

/** Packages of Windows and macOS, and the entry that Ubuntu's pip makes up. None exists for Linux. */
const FOREIGN =
  /^(pywin32|pypiwin32|pywinpty|winpty|pyreadline3?|windows-curses|win_inet_pton|vc|vc14_runtime|vcomp14|vs20\d\d_runtime|ucrt|libwinpthread|m2w64-.*|msys2-.*|appnope|pyobjc.*|pkg-resources)$/;

/** Reads a saved environment. Its kind is told from its content, since people rename these files. */
export async function readLockfile(bytes: Uint8Array, file: string): Promise<Lockfile> {
  const text = textOf(bytes).replace(/\r+\n?/g, "\n");
  const lockfile = await readerOf(text)(text, file);
  const pins = lockfile.pins.filter(({ name }) => !FOREIGN.test(name));
  if (pins.length > 0) return { ...lockfile, pins };
  const advice =
    Object.keys(lockfile.local).length > 0
      ? " with a version. In a conda environment, save `conda list --export`"
      : "";
  throw new InputError(`${file} lists no packages${advice}.`);
}

function readerOf(text: string): (text: string, file: string) => Lockfile | Promise<Lockfile> {
  if (/^\[\[package\]\]/m.test(text)) return readUvLock;
  if (/^ *\[\[.*\]\]/m.test(text)) return readManifest;
  if (/^dependencies *:/m.test(text)) return readEnvironmentFile;
  return isCondaList(text) ? readCondaList : readPip;
}

/** PowerShell's `>` writes UTF-16. A decoder drops the byte order mark. */
function textOf(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if (first === 0xfe || first === 0) return new TextDecoder("utf-16be").decode(bytes);
  return new TextDecoder(first === 0xff || second === 0 ? "utf-16le" : "utf-8").decode(bytes);
}
