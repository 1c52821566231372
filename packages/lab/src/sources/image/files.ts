import { lstatSync, readlinkSync } from "node:fs";
import { dirname, join } from "node:path";

const MAX_LINKS = 40;

/** Where a path of an unpacked image lies on the host, if it exists. Links are followed as the image would see them. */
export function findInImage(root: string, path: string): string | undefined {
  const left = path.split("/");
  let at = "/";
  for (let links = 0, part = left.shift(); part !== undefined; part = left.shift()) {
    const next = join(at, part);
    const status = statusOf(join(root, next));
    if (!status || (status.isSymbolicLink() && ++links > MAX_LINKS)) return undefined;
    if (status.isSymbolicLink()) {
      const target = readlinkSync(join(root, next));
      left.unshift(...target.split("/"));
      at = target.startsWith("/") ? "/" : dirname(next);
    } else at = next;
  }
  return join(root, at);
}

/** Whether one of the image's folders of programs has this one. */
export function hasProgram(root: string, folders: string[], name: string): boolean {
  return folders.some((folder) => findInImage(root, `${folder}/${name}`));
}

function statusOf(path: string) {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
