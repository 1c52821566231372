import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { InputError, type Inspection } from "@cubisect/model";
import { readFolder } from "./folder.ts";
import { forProject } from "./post/project.ts";
import { NOTHING_READ } from "./request.ts";
import { readSources } from "./sources.ts";
import type { Tracker } from "./tracker.ts";
import { ARCHIVE, type Bundle, MAX_UPLOAD_BYTES, textOf, tooLarge, type Upload } from "./upload.ts";

type Options = Record<string, unknown>;

const POST = /\.(md|markdown|txt)$/i;

/**
 * Reads source files, or one archive, or one post. Each parser is loaded only when it is needed. The `given` options
 * decide how much of a post is used.
 */
export async function inspect(uploads: Upload[], given: Options = {}): Promise<Inspection> {
  const [only] = uploads;
  if (!only) return NOTHING_READ;
  if (uploads.length === 1 && ARCHIVE.test(only.name)) {
    const { readArchive } = await import("./archive.ts");
    return inspectBundle(await readArchive(only), given);
  }
  return inspectBundle({ uploads, leftOut: [] }, given);
}

/** Reads a file, folder, archive or post on disk. */
export async function inspectPath(path: string | undefined, given: Options = {}): Promise<Inspection> {
  if (path === undefined) return NOTHING_READ;
  try {
    const facts = await stat(path);
    if (facts.isDirectory()) return await inspectBundle(await readFolder(path), given);
    if (!facts.isFile())
      throw new InputError(`${path} is not a file or a folder. Save the reproducer first.`);
    if (facts.size > MAX_UPLOAD_BYTES) throw tooLarge(path);
    return await inspect([{ name: basename(path), bytes: await readFile(path) }], given);
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
    throw new InputError(
      error.code === "ENOENT"
        ? `${path} does not exist. Give a source file, a folder, an archive or a saved post.`
        : `${path} cannot be read (${error.message}).`,
    );
  }
}

/** Reads a report and its answers. `home` is the package whose tracker they are in, such as `julia:CUDA`. */
export async function inspectThread(
  posts: string[],
  home?: string,
  given: Options = {},
  tracker: Tracker = {},
): Promise<Inspection> {
  const { readThread } = await import("./post/read.ts");
  return forProject(await readThread(posts, home, tracker), given);
}

async function inspectBundle(bundle: Bundle, given: Options): Promise<Inspection> {
  const [only, another] = bundle.uploads;
  if (!only || another || !POST.test(only.name)) return readSources(bundle);
  const post = textOf(only);
  if (post.trim() === "") throw new InputError(`${only.name} is empty. Paste the report into it.`);
  return inspectThread([post], undefined, given);
}
