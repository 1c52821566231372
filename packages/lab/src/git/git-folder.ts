import { existsSync, mkdirSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { writeFiles } from "../disk.ts";
import type { WorkTree } from "./work-tree.ts";

/**
 * Fills an empty folder with a throwaway repository, for `git rev-parse`, `git describe` and the like.
 * It borrows the mirror's objects, which it will find at the path `objects`.
 */
export async function writeGitFolder(
  folder: string,
  { mirror, index }: WorkTree,
  commit: string,
  objects: string,
): Promise<void> {
  mkdirSync(join(folder, "refs"));
  writeFiles(folder, {
    HEAD: `${commit}\n`,
    config: "[core]\nbare = false\n[user]\nname = cubisect\nemail = cubisect@localhost\n",
    "objects/info/alternates": `${objects}\n`,
  });
  const inherited = ["packed-refs", "shallow"].filter((name) => existsSync(join(mirror.gitDir, name)));
  await Promise.all([
    copyFile(index, join(folder, "index")),
    ...inherited.map((name) => copyFile(join(mirror.gitDir, name), join(folder, name))),
  ]);
}
