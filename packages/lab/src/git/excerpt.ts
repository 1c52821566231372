import { mkdir } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { InputError, shortName } from "@cubisect/model";
import type { Mirror } from "./mirror.ts";
import { git } from "./plumbing.ts";

/** Makes a bare repository that holds these commits, each under its tag, and nothing of their history. */
export async function writeExcerpt(
  mirror: Mirror,
  tagged: Record<string, string>,
  folder: string,
): Promise<void> {
  for (const commit of Object.values(tagged)) {
    if (!(await mirror.ensure(commit)))
      throw new InputError(`${mirror.repo} no longer has the commit ${shortName(commit)}.`);
  }
  await mkdir(folder);
  const format = await git(mirror.gitDir, ["rev-parse", "--show-object-format"]);
  await git(folder, ["init", "--bare", "--template=", `--object-format=${format}`]);
  const refs = Object.entries(tagged).map(([tag, commit]) => `${commit}:refs/tags/${tag}`);
  const from = pathToFileURL(mirror.gitDir).href;
  await git(folder, ["fetch", "--depth=1", "--no-tags", "--no-write-fetch-head", "--keep", from, ...refs]);
}
