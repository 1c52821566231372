import type { Selection } from "@cubisect/model";
import { git, gitBytes, orElse } from "./plumbing.ts";

/** What is laid over every candidate: `--take` and `--patch`. */
export interface Overlay {
  taken: NonNullable<Selection["taken"]>;
  /** In Base64. */
  patches: string[];
}

export interface OverlaidTree {
  tree: string;
  /** For each patch, whether it applied. */
  applied: boolean[];
}

/** A tree with the taken files in it, and then with each patch that applies. `index` is a file that it may use. */
export async function overlaidTree(
  gitDir: string,
  base: string,
  { taken, patches }: Overlay,
  index: string,
): Promise<OverlaidTree> {
  await git(gitDir, ["read-tree", base], { index });
  for (const { commit, path } of taken) {
    const input = await entriesAt(gitDir, commit, path);
    await git(gitDir, ["update-index", "-z", "--index-info"], { index, input });
  }
  const applied: boolean[] = [];
  for (const patch of patches) applied.push(await apply(gitDir, patch, index));
  return { tree: await git(gitDir, ["write-tree", "--missing-ok"], { index }), applied };
}

/** The files at or below a path, as `git update-index` takes them. It is empty if there are none. */
export function entriesAt(gitDir: string, commit: string, path: string): Promise<Buffer> {
  return gitBytes(gitDir, ["--literal-pathspecs", "ls-tree", "-rz", commit, "--", path]);
}

/** A patch as it was saved, and as it was before an editor or a browser gave it a BOM and CRLF, or cut its last newline. */
export function readingsOf(patch: string): Buffer[] {
  // Latin-1 maps every byte to itself.
  const saved = Buffer.from(patch, "base64").toString("latin1");
  const mended = saved
    .replace(/^\xef\xbb\xbf/, "")
    .replaceAll("\r\n", "\n")
    .replace(/(?<!\n)$/, "\n");
  return [...new Set([saved, mended])].map((text) => Buffer.from(text, "latin1"));
}

async function apply(gitDir: string, patch: string, index: string): Promise<boolean> {
  for (const input of readingsOf(patch)) {
    // Without a/ and b/, as `diff -u` and `git diff --no-prefix` write it, no folder is to be stripped.
    const strip = /^(--- a|\+\+\+ b|diff --git "?a)\//m.test(input.toString("latin1"))
      ? ["-p1"]
      : ["-p0", "-p1"];
    for (const depth of strip) {
      const argv = ["apply", "--cached", depth, "--whitespace=nowarn"];
      if (await git(gitDir, argv, { index, input }).then(() => true, orElse(false))) return true;
    }
  }
  return false;
}
