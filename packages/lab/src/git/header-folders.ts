import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** When such a folder comes or goes, the default header folders change. */
export const MARKS_HEADER_FOLDER = /^([^/]+)\/(include|\1)$/;

/** Without `--include`: `include`, `NAME/include` and `NAME/NAME` as libraries lay themselves out, then the top. */
export function headerFolders(files: string): string[] {
  const has = (...path: string[]) => existsSync(join(files, ...path));
  const parts = readdirSync(files, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const nested = parts.flatMap(({ name }) =>
    has(name, "include") ? [join(name, "include")] : has(name, name) ? [name] : [],
  );
  return [...(has("include") ? ["include"] : []), ...nested.sort(), "."];
}
