// What the times of a tree's files tell: which of them a build read, and which a run wrote.
import { type BigIntStats, lstatSync } from "node:fs";
import { basename, join } from "node:path";
import type { Footprint } from "@cubisect/model";
import { entriesOf, removeFolder } from "../disk.ts";

/** Each file and folder of a tree, with a stamp that changes when a file is written. */
export type Listing = Map<string, string>;

function statusOf(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

export function listingOf(root: string): Listing {
  const listing: Listing = new Map();
  const folders = [root];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      listing.set(path, entry.isDirectory() ? "folder" : String(statusOf(path)?.ctimeNs));
    }
  }
  return listing;
}

/** Removes what has been added to a tree. Gives false if a file has changed or gone, which cannot be undone. */
export async function undoWrites(root: string, before: Listing): Promise<boolean> {
  const now = listingOf(root);
  if ([...before].some(([path, stamp]) => now.get(path) !== stamp)) return false;
  for (const path of now.keys()) if (!before.has(path)) await removeFolder(path);
  return true;
}

/**
 * The files of a new checkout that have been read since they were written. Linux notes the first such read unless the
 * disk is mounted with `noatime`, and then there is no footprint.
 */
export function footprintIn(root: string, tracked: string[]): Footprint | undefined {
  const statuses = tracked.map((file) => ({ file, status: statusOf(join(root, file)) }));
  const wasRead = (status?: BigIntStats) => status?.isFile() && status.atimeNs > status.mtimeNs;
  if (!statuses.some(({ status }) => wasRead(status))) return undefined;
  // A link, a submodule and a file that the build removed give no sign either way.
  const files = statuses.filter(({ status }) => wasRead(status) || !status?.isFile()).map(({ file }) => file);
  return { files, names: [...new Set(files.map((file) => basename(file)))] };
}
