import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { required } from "@cubisect/model";
import { findProgram } from "../paths.ts";

/** Makes a folder a tiny root file system: these programs in /bin, the libraries that they need, and some files. */
export function fillRoot(root: string, programs: string[], files: Record<string, string> = {}): string {
  const placeOf = (path: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    return join(root, path);
  };
  const paths = programs.map((name) => (name.startsWith("/") ? name : required(findProgram(name), name)));
  for (const path of paths) copyFileSync(path, placeOf(`/bin/${basename(path)}`));
  const libraries = execFileSync("ldd", paths, { encoding: "utf8" }).match(/\/\S+(?= \(0x)/g);
  for (const path of new Set(libraries)) copyFileSync(path, placeOf(path));
  for (const [path, text] of Object.entries(files)) writeFileSync(placeOf(path), text, { mode: 0o755 });
  return root;
}
