import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { GitFolder } from "./git-folder.ts";

it("follows the commit and the index, and undoes what a command wrote", async () => {
  const root = mkdtempSync(join(tmpdir(), "cubisect-git-folder-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const [folder, index] = [join(root, "git"), join(root, "index")];
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const gitFolder = new GitFolder(folder, root, index);
  writeFileSync(index, "first");
  await gitFolder.at("aaaa", "/objects");

  writeFileSync(join(folder, "refs/stash"), "cccc\n");
  writeFileSync(join(folder, "HEAD"), "ref: refs/heads/own\n");
  await gitFolder.at("aaaa", "/objects");
  expect([read("HEAD"), existsSync(join(folder, "refs/stash"))]).toEqual(["aaaa\n", false]);

  writeFileSync(index, "patched");
  await gitFolder.at("aaaa", "/objects");
  expect(read("index")).toBe("patched");
  await gitFolder.at("bbbb", "/objects");
  expect(read("HEAD")).toBe("bbbb\n");
});
