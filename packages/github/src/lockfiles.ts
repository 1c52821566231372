import { type Files, InputError, isNamedIn, lockfilesOf } from "@cubisect/model";

/** A fenced block, with the last line of text before it. */
const BLOCK =
  /^(?:(?![ \t]*(?:```|~~~))(.*)\n\s{0,20}?)?^[ \t]*(`{3,}|~{3,})(.*)\n([\s\S]*?)^[ \t]*\2[ \t]*$/gm;

/**
 * Takes the files of `--lockfiles` out of a thread. Each is a code block that has its name on the line before it,
 * or after its opening fence.
 */
export function takeLockfiles(given: string[], option: string): { posts: string[]; attachments: Files } {
  const names = lockfilesOf(option);
  const attachments = new Map<string, string>();
  const posts = given.map((post) =>
    post.replaceAll("\r\n", "\n").replace(BLOCK, (block, before = "", _fence, info, text) => {
      const [name, another] = names.filter((one) => isNamedIn(`${before} ${info}`, one));
      if (!name || another || attachments.has(name)) return block;
      attachments.set(name, Buffer.from(text).toString("base64"));
      return "";
    }),
  );
  const absent = names.find((name) => !attachments.has(name));
  if (absent) {
    throw new InputError(
      `The thread has no code block named ${absent}, and attached files are not fetched. ` +
        "Paste each lockfile as a code block, with its name on the line above it.",
    );
  }
  return { posts, attachments: Object.fromEntries(attachments) };
}
