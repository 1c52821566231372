import { execFile } from "node:child_process";
import {
  constants,
  type Dirent,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Files } from "@cubisect/model";
import { digestOf } from "./digest.ts";

export const runOnHost = promisify(execFile);

const FEW_FILES = 200;

/** Removes a folder in which a reproducer may have taken away its owner's permissions. */
export async function removeFolder(folder: string): Promise<void> {
  // Node's own takes seconds over a checkout, but less over a few files than it takes to start a program.
  const remove = async (): Promise<unknown> =>
    isSmall(folder)
      ? rmSync(folder, { recursive: true, force: true })
      : runOnHost("rm", ["-rf", "--", folder]);
  await remove().catch(() => runOnHost("chmod", ["-R", "u+rwX", folder]).then(remove));
}

/** Reads what a reproducer left at the top of a folder. It must not lead us elsewhere by a link or a pipe. */
export async function readLeftFile(
  folder: string,
  name: string,
  maxBytes: number,
): Promise<Buffer | undefined> {
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const file = await open(join(folder, name), flags).catch(() => undefined);
  try {
    const status = await file?.stat();
    return status?.isFile() && status.size <= maxBytes ? await file?.readFile() : undefined;
  } finally {
    await file?.close();
  }
}

/** `binaryFiles` are in Base64. */
export function writeFiles(folder: string, files: Files, binaryFiles: Files = {}): string {
  for (const [some, encoding] of [
    [files, "utf8"],
    [binaryFiles, "base64"],
  ] as const) {
    for (const [name, text] of Object.entries(some)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text, { encoding, mode: 0o755 });
    }
  }
  return folder;
}

/** A path from a stranger's repository, joined to a folder, unless `..`, `.git` or a link would lead it elsewhere. */
export function safeJoin(folder: string, path: string): string | undefined {
  if (path.split("/").some((part) => /^(\.{0,2}|\.git)$/i.test(part))) return undefined;
  const parent = dirname(join(realpathSync(folder), path));
  return existsSync(parent) && realpathSync(parent) === parent ? join(folder, path) : undefined;
}

export async function copyFolder(from: string, to: string): Promise<void> {
  await runOnHost("cp", ["-a", "--reflink=auto", `${from}/.`, to]);
}

export async function sizeOf(folder: string): Promise<number> {
  const paths = pathsIn(folder, FEW_FILES);
  if (paths.length < FEW_FILES)
    return paths.slice(1).reduce((bytes, path) => bytes + 512 * blocksOf(path), 0);
  // `du` fails over a folder that it may not enter, but still prints the sum of the rest.
  const { stdout } = await runOnHost("du", ["-sk", folder]).catch((error: { stdout: string }) => error);
  return (Number.parseInt(stdout, 10) || 0) * 1024;
}

/** 0 in a folder that may be listed but not entered. */
function blocksOf(path: string): number {
  try {
    return lstatSync(path).blocks;
  } catch {
    return 0;
  }
}

/** Changes when the file is written or replaced, and when a folder gains or loses an entry. */
export function stampOf(path: string): string {
  try {
    const { size, mtimeMs, ctimeMs } = statSync(path);
    return `${path} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch {
    return `${path} is missing`;
  }
}

/** Changes when anything in a folder does. Past `limit` entries, deeper folders are not looked into. */
export function stampOfTree(root: string, limit = Number.POSITIVE_INFINITY): string {
  const paths = pathsIn(root, limit).filter((path) => !path.slice(root.length).includes("/.git/"));
  return digestOf(paths.sort().map(stampOf));
}

/**
 * Changes when anything in a folder does. It is undefined if the folder is not small, or if its times are in whole
 * seconds, which could hide a write.
 */
export function quickStampOf(folder: string): string | undefined {
  const paths = pathsIn(folder, FEW_FILES);
  const hasFineTimes = paths.length > 1 && statSync(folder).ctimeMs % 1000 !== 0;
  return hasFineTimes && paths.length < FEW_FILES ? paths.map(stampOf).join("\0") : undefined;
}

/** Whether looking at each file of a folder takes less time than starting a program. */
function isSmall(folder: string): boolean {
  return pathsIn(folder, FEW_FILES).length < FEW_FILES;
}

/** The folder and what it holds, nearest first. */
function pathsIn(root: string, limit: number): string[] {
  const paths = [root];
  const folders = [root];
  for (const folder of folders) {
    for (const entry of paths.length < limit ? entriesOf(folder) : []) {
      paths.push(join(folder, entry.name));
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
    }
  }
  return paths;
}

/** None for a file, or for a folder that cannot be read or has just been removed. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
