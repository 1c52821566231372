import { execFile } from "node:child_process";
import { createReadStream, existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import {
  ATTACHMENTS_TOO_LARGE,
  flagOf,
  InputError,
  type Inspection,
  MAX_ATTACHED_BYTES,
  namedFiles,
} from "@cubisect/model";
import { withoutTilde } from "./paths.ts";

type Options = Record<string, unknown>;

/**
 * Adds what only this machine knows to the options that the user typed: the repository of the current folder, and
 * the content of every file that an option names.
 */
export async function withClientFiles(
  given: Options,
  inspection: Pick<Inspection, "reproducers">,
  needsRepository = Boolean(given.commits),
): Promise<Options> {
  const own = inspection.reproducers.flatMap(({ files, binaryFiles }) =>
    Object.keys({ ...files, ...binaryFiles }),
  );
  const outside = namedFiles(given).filter(({ name }) => existsSync(name) || !own.includes(name));
  const read = await Promise.all(
    outside.map(async ({ option, name }) => [name, await base64Of(option, name)]),
  );
  return {
    ...given,
    ...(needsRepository && given.repo === undefined && (await inCurrentRepository(given))),
    ...(read.length > 0 && { attachments: Object.fromEntries(read) }),
  };
}

/** The file may be a pipe, whose size is known only once it is read. */
async function base64Of(option: string, name: string): Promise<string> {
  const stream = createReadStream(withoutTilde(name), { end: MAX_ATTACHED_BYTES });
  const bytes = await buffer(stream).catch((error: NodeJS.ErrnoException) => {
    const why = error.code === "ENOENT" ? "does not exist" : `cannot be read (${error.message})`;
    throw new InputError(`${flagOf(option)} ${name} ${why}.`);
  });
  if (bytes.length > MAX_ATTACHED_BYTES) throw new InputError(ATTACHMENTS_TOO_LARGE);
  return bytes.toString("base64");
}

async function inCurrentRepository({ path }: Options): Promise<Options> {
  const repo = await currentRepository();
  return { repo, ...(Array.isArray(path) && { path: path.map((one) => fromTopOf(repo, String(one))) }) };
}

/** As for git, a path starts at the current folder. One that exists only from the top is taken from there. */
function fromTopOf(repo: string, path: string): string {
  const isFromTop =
    path === "" || path.startsWith(":") || (!existsSync(path) && existsSync(join(repo, path)));
  return isFromTop ? path : relative(repo, resolve(path)) || ".";
}

/** The top of the work tree that holds the current folder, or the git folder of a bare repository. */
async function currentRepository(): Promise<string> {
  const ask = async (option: string) => (await promisify(execFile)("git", ["rev-parse", option])).stdout;
  try {
    return (await ask("--show-toplevel").catch(() => ask("--absolute-git-dir"))).replace(/\n$/, "");
  } catch (error) {
    const reason = /^fatal: (.+)/m.exec(String(error))?.[1] ?? "git could not be started";
    throw new InputError(`--commits needs --repo, or a current folder that is in a repository (${reason}).`);
  }
}
