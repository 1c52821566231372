import { existsSync, mkdirSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { quickStampOf, removeFolder, stampOf, writeFiles } from "../disk.ts";

/** A throwaway repository for one work tree, for `git rev-parse`, `git describe` and the like. */
export class GitFolder {
  #written: { from: string; stamp: string | undefined } | undefined;

  constructor(
    private readonly folder: string,
    private readonly mirrorDir: string,
    private readonly index: string,
  ) {}

  /**
   * The folder, at this commit and without what a command wrote there. It borrows the mirror's objects, which it
   * will find at the path `objects`.
   */
  async at(commit: string, objects: string): Promise<string> {
    const { folder, mirrorDir, index } = this;
    const from = [commit, objects, stampOf(index)].join();
    const written = this.#written;
    if (written?.from === from && written.stamp && written.stamp === quickStampOf(folder)) return folder;

    this.#written = undefined;
    await removeFolder(folder);
    mkdirSync(join(folder, "refs"), { recursive: true });
    writeFiles(folder, {
      HEAD: `${commit}\n`,
      config: "[core]\nbare = false\n[user]\nname = cubisect\nemail = cubisect@localhost\n",
      "objects/info/alternates": `${objects}\n`,
    });
    const inherited = ["packed-refs", "shallow"].filter((name) => existsSync(join(mirrorDir, name)));
    await Promise.all([
      copyFile(index, join(folder, "index")),
      ...inherited.map((name) => copyFile(join(mirrorDir, name), join(folder, name))),
    ]);
    this.#written = { from, stamp: quickStampOf(folder) };
    return folder;
  }
}
