import { accessSync, constants, existsSync, readdirSync, realpathSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";

/** Whether the path is the folder or lies in it. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** Those of the paths that lie in no other, each once. */
export function outermost(paths: string[]): string[] {
  return [...new Set(paths)].filter(
    (path) => !paths.some((other) => other !== path && isWithin(path, other)),
  );
}

/** The absolute path, with links resolved if the path exists. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : resolve(path);
}

/** The absolute entries of a list such as PATH. */
export function entriesOf(list: string | undefined): string[] {
  return [...new Set(list?.split(":").filter(isAbsolute))];
}

/** The paths in a folder whose names match. A folder that cannot be read has none. */
export function pathsIn(folder: string, wanted: RegExp): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (wanted.test(name) ? join(folder, name) : []));
  } catch {
    return [];
  }
}

export function findProgram(name: string): string | undefined {
  return entriesOf(process.env.PATH)
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
