import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { InputError } from "@cubisect/model";
import { StepFailed } from "../steps/failure.ts";
import { isRemote, type Mirror, type MirrorOf } from "./mirror.ts";
import { git, orElse, records } from "./plumbing.ts";

export interface Submodule {
  name: string;
  path: string;
  url: string;
  commit: string;
}

export async function submodulesOf({ gitDir }: Mirror, tree: string): Promise<Submodule[]> {
  const config = await git(gitDir, ["config", "-z", "--list", "--blob", `${tree}:.gitmodules`]).catch(
    orElse(""),
  );
  const settings = new Map(records(config, "\0").map((setting) => splitOnce(setting, "\n")));
  const links = records(await git(gitDir, ["ls-tree", "-rdz", tree]), "\0").filter((entry) =>
    entry.startsWith("160000"),
  );

  return links.flatMap((link) => {
    const [object, path] = splitOnce(link, "\t");
    const key = [...settings].find(([name, value]) => name.endsWith(".path") && value === path)?.[0];
    const name = key?.slice("submodule.".length, -".path".length);
    const url = settings.get(`submodule.${name}.url`);
    return name && url ? [{ name, path, url, commit: object.slice(object.lastIndexOf(" ") + 1) }] : [];
  });
}

export async function submoduleMirror(
  parent: Mirror,
  submodule: Submodule,
  mirrorOf: MirrorOf,
): Promise<Mirror> {
  const { name, path, commit } = submodule;
  const url = absoluteUrl(submodule.url, parent.repo);
  const refuse = (why: string) =>
    new StepFailed("install", `The submodule ${path} could not be checked out. ${why}`);
  if (isRemote(parent.repo) && !isRemote(url))
    throw refuse("A remote repository may not name a folder of this machine.");

  // A user's checkout has its submodules at hand, private or moved as they may be.
  const cloned = join(parent.repo, ".git/modules", name);
  const mayBeCloned =
    !isRemote(parent.repo) && !name.split("/").includes("..") && (parent.isRelayed || existsSync(cloned));
  try {
    for (const place of mayBeCloned ? [cloned, url] : [url]) {
      const mirror = await mirrorOf(place, place === cloned).catch((error) => {
        // Only the service can tell whether its checkout has that folder.
        if (!(place === cloned && parent.isRelayed && error instanceof InputError)) throw error;
      });
      if (mirror && (await mirror.ensure(commit))) return mirror;
    }
  } catch (error) {
    throw error instanceof InputError ? refuse(error.message) : error;
  }
  throw refuse(`${url} has no commit ${commit}.`);
}

/** `../other.git` is relative to the repository itself, not to the folder that holds it. */
function absoluteUrl(url: string, parent: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const path = parent.replace(/^(\w+:\/\/[^/]*|[\w.-]+@[\w.-]+:)/, "");
  return parent.slice(0, parent.length - path.length) + posix.join(path, url);
}

function splitOnce(text: string, separator: string): [string, string] {
  const at = (text + separator).indexOf(separator);
  return [text.slice(0, at), text.slice(at + 1)];
}
