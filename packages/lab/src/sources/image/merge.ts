import type { Dirent } from "node:fs";
import { copyFile, link, mkdir, readdir, readlink, symlink } from "node:fs/promises";

const WHITEOUT = ".wh.";
const OPAQUE = ".wh..wh..opq";

/** A file's name need not be UTF-8, so paths are held as Latin-1, in which every byte is a character. */
const bytesOf = (path: string) => Buffer.from(path, "latin1");
const latin1 = (path: string) => Buffer.from(path).toString("latin1");

/**
 * Fills an empty folder with what the unpacked layers hold, lowest first, by the OCI rules for whiteouts. Files are
 * hard links, so images share the room that their common layers take. No symbolic link is ever followed.
 */
export function mergeLayers(layers: string[], folder: string, signal: AbortSignal): Promise<void> {
  return merge(layers.map(latin1).reverse(), latin1(folder), signal);
}

/** `sources` are the same folder of several layers, highest first. */
async function merge(sources: string[], target: string, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const files = new Map<string, { from: string; entry: Dirent }>();
  const folders = new Map<string, string[]>();
  const hidden = new Set<string>();
  for (const source of sources) {
    const entries = await readdir(bytesOf(source), { withFileTypes: true, encoding: "latin1" });
    for (const entry of entries.filter(({ name }) => !name.startsWith(WHITEOUT) && !hidden.has(name))) {
      const [name, from] = [entry.name, `${source}/${entry.name}`];
      if (entry.isDirectory()) {
        folders.set(name, [...(folders.get(name) ?? []), from]);
      } else {
        if (!folders.has(name)) files.set(name, { from, entry });
        hidden.add(name);
      }
    }
    // A whiteout hides only what lies in lower layers.
    if (entries.some(({ name }) => name === OPAQUE)) break;
    for (const { name } of entries) if (name.startsWith(WHITEOUT)) hidden.add(name.slice(WHITEOUT.length));
  }

  const placed = [...files].map(([name, { from, entry }]) =>
    place(entry, bytesOf(from), bytesOf(`${target}/${name}`)),
  );
  await allFinished(placed);
  for (const [name, parts] of folders) {
    await mkdir(bytesOf(`${target}/${name}`));
    await merge(parts, `${target}/${name}`, signal);
  }
}

async function place(entry: Dirent, from: Buffer, to: Buffer): Promise<void> {
  if (entry.isSymbolicLink()) await symlink(await readlink(from, "buffer"), to);
  // Some file systems of clusters cannot link across folders.
  else if (entry.isFile()) await link(from, to).catch(() => copyFile(from, to));
}

/** Unlike `Promise.all`, it leaves nothing at work in a folder that is about to be removed. */
export async function allFinished<T>(works: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(works);
  return Promise.all(works);
}
