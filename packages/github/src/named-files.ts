import type { Upload } from "@cubisect/intake";
import { type Files, flagOf, InputError, isNamedIn, namedFiles } from "@cubisect/model";

/** A fenced block, with the last line of text before it. */
const BLOCK =
  /^(?:(?![ \t]*(?:```|~~~))(.*)\n\s{0,20}?)?^([ \t]*)(`{3,}|~{3,})(.*)\n([\s\S]*?)^[ \t]*\3[ \t]*$/gm;
const DIFF = /^(diff --git |\+\+\+ )/m;

/**
 * Takes the files of `--lockfiles` and `--patch` out of a thread. Each is a code block that has its name on the line
 * before it, or after its opening fence, or else an attachment. The first post is the asker's comment, where a lone patch needs no name.
 */
export function takeNamedFiles(
  given: string[],
  { lockfiles, patch }: Record<string, unknown>,
  uploads: Upload[] = [],
): { posts: string[]; attachments?: Files } {
  const wanted = namedFiles({ lockfiles, patch });
  if (wanted.length === 0) return { posts: given };
  const whole = given.map((post) => post.replaceAll("\r\n", "\n"));
  const ownDiffs = [...whole.slice(0, 1).join().matchAll(BLOCK)].filter(([block]) => DIFF.test(block));
  const isLone = wanted.filter(({ option }) => option === "patch").length === 1 && ownDiffs.length === 1;

  const attachments = new Map<string, string>();
  const posts = whole.map((post, at) =>
    post.replace(BLOCK, (block, before = "", indent: string, _fence, info, indented: string) => {
      const text = indented.replace(new RegExp(`^[ \\t]{0,${indent.length}}`, "gm"), "");
      const [file, another] = wanted.filter(({ option, name }) => {
        const isNamed = isNamedIn(`${before} ${info}`, name);
        return option === "patch" ? DIFF.test(text) && (isNamed || (isLone && at === 0)) : isNamed;
      });
      if (!file || another || attachments.has(file.name)) return block;
      attachments.set(file.name, Buffer.from(text).toString("base64"));
      return "";
    }),
  );
  for (const { name, bytes } of uploads) {
    if (wanted.some((file) => file.name === name) && !attachments.has(name))
      attachments.set(name, Buffer.from(bytes).toString("base64"));
  }
  const absent = wanted.find(({ name }) => !attachments.has(name));
  if (absent) {
    const { option, name } = absent;
    throw new InputError(
      `The thread has no code block named ${name}${option === "patch" ? " that holds a diff" : ""}, and no such attachment. ` +
        `Paste each file of ${flagOf(option)} as a code block, with its name on the line above it.`,
    );
  }
  return { posts, attachments: Object.fromEntries(attachments) };
}
