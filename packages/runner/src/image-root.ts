import { existsSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Mount } from "./execution.ts";
import { isWithin, outermost, realPath } from "./paths.ts";

/** The PATH that container engines give an image which sets none. */
export const DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** The sandbox has its own of these. */
const SANDBOX_FOLDERS = ["/proc", "/dev", "/sys", "/tmp", "/run"];

/** A place where the sandbox mounts something else. */
export interface MountPoint {
  path: string;
  isFolder: boolean;
}

/** The folder that takes the place of the host's system folders, if one does. */
export function rootAmong(mounts: Mount[]): string | undefined {
  return mounts.find(({ to }) => to === "/")?.from;
}

export function mountPointFor({ from, to }: Mount): MountPoint {
  return { path: to, isFolder: statSync(from, { throwIfNoEntry: false })?.isDirectory() ?? false };
}

/**
 * Arguments for bubblewrap that show an unpacked image, read-only, with room for other mounts. A folder that lacks
 * one of their mount points is rebuilt entry by entry. So is one where a link lies on the way to a mount point:
 * bubblewrap would follow that link while it can still reach the host's files.
 */
export function imageMounts(image: string, points: MountPoint[]): string[] {
  const root = realPath(image);
  const taken = outermost([...SANDBOX_FOLDERS, ...points.map(({ path }) => path)]);
  const isReady = (path: string) => {
    const place = join(root, path);
    const isFolder = points.find((point) => point.path === path)?.isFolder;
    return existsSync(place) && realPath(place) === place && statSync(place).isDirectory() === isFolder;
  };
  const entriesIn = (folder: string): string[] =>
    readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      const within = taken.filter((point) => isWithin(point, path));
      if (within.includes(path) || (within.length > 0 && !entry.isDirectory())) return [];
      if (entry.isSymbolicLink()) return ["--symlink", readlinkSync(join(root, path)), path];
      if (!within.every(isReady)) return ["--dir", path, ...entriesIn(path)];
      return entry.isFile() || entry.isDirectory() ? ["--ro-bind", join(root, path), path] : [];
    });
  return entriesIn("/");
}
