import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { buffer, text } from "node:stream/consumers";
import { DiskFullError, FULL_DISK_TEXT, MachineError } from "@cubisect/model";

export interface Invocation {
  input?: string | Buffer;
  /** An index file, and the work tree that it describes. */
  index?: string;
  tree?: string;
}

/** git found fault with the repository or the command, and not with the machine. */
export class GitError extends Error {}

/**
 * Starts one of git's low-level commands on a mirror. No user's configuration applies, so that a checkout
 * is the same on every machine, and no file in it can name a program for git to start.
 */
export function startGit(gitDir: string, argv: string[], { input, index, tree }: Invocation = {}) {
  const child = spawn("git", ["-c", "core.quotePath=false", ...argv], {
    cwd: tree ?? gitDir,
    env: {
      PATH: process.env.PATH,
      GIT_DIR: gitDir,
      GIT_WORK_TREE: tree,
      GIT_INDEX_FILE: index,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
    },
  });
  // git may exit before it has read all; its exit status then says why.
  child.stdin.on("error", () => undefined).end(input);
  return { stdout: child.stdout, finished: finish(child, argv) };
}

async function finish(child: ChildProcessWithoutNullStreams, argv: string[]): Promise<Error | undefined> {
  try {
    const [said, [code, signal]] = await Promise.all([text(child.stderr), once(child, "close")]);
    if (code === 0) return undefined;
    const message = `git ${argv[0]}: ${said.trim() || signal || "failed"}`;
    return machineErrorIn(message) ?? (signal ? new MachineError(message) : new GitError(message));
  } catch (error) {
    return new MachineError(`git could not be started: ${error}`);
  }
}

export function machineErrorIn(message: string): MachineError | undefined {
  if (FULL_DISK_TEXT.test(message)) return new DiskFullError(`The disk is full (${message.split("\n")[0]}).`);
  const isShort =
    /out of memory|cannot allocate memory|too many open files|input\/output error|unable to create thread/i;
  return isShort.test(message) ? new MachineError(message) : undefined;
}

/** For a command whose failure is an answer, such as "there is no such object". The machine's trouble is none. */
export function orElse<T>(answer: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof GitError) return answer;
    throw error;
  };
}

export async function gitBytes(gitDir: string, argv: string[], invocation?: Invocation): Promise<Buffer> {
  const { stdout, finished } = startGit(gitDir, argv, invocation);
  const [output, error] = await Promise.all([buffer(stdout), finished]);
  if (error) throw error;
  return output;
}

export async function git(gitDir: string, argv: string[], invocation?: Invocation): Promise<string> {
  return (await gitBytes(gitDir, argv, invocation)).toString().trimEnd();
}

export function records(output: string, separator = "\n"): string[] {
  return output.split(separator).filter(Boolean);
}
