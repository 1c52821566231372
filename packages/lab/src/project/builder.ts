import { succeeded } from "@cubisect/model";
import type { Executed } from "@cubisect/runner";
import type { Build } from "../languages/language.ts";

/** A tree that is being built, as a way of building sees it. */
export interface BuildSite {
  /** Where the tree lies on this machine. A stranger's code has written there, so follow no link. */
  folder: string;
  /** The files of the commit, each with the id of its content. */
  tracked: Map<string, string>;
  /** Runs a command at the top of the tree. A `download` has a network. Throws `BuildFailed` unless it succeeds. */
  execute(
    command: string[],
    options?: { download?: boolean; env?: Record<string, string> },
  ): Promise<Executed>;
}

/** What a build that went through hands on to the run. */
export interface BuildResult {
  env?: Record<string, string>;
  notes?: string[];
}

/** How the build at one commit ended. */
export interface Built extends BuildResult {
  /** Its last command, with the time of all of them. */
  executed: Build;
  obstacle?: string;
  nearestTests?: string[];
}

/** What a tree remembers of its last configuration. */
export interface CtestMemory {
  last?: { configuration: string; targets: string[] };
  /** The programs that were built to list their tests. Those lists may be stale by now. */
  listed?: string[];
}

export class BuildFailed extends Error {
  constructor(readonly executed: Executed) {
    super("The build failed.");
  }
}

/** The candidate does not have the test that was asked for. */
export class NoSuchTest extends Error {
  constructor(readonly nearest: string[]) {
    super("The test does not exist.");
  }
}

/** The user's own `--build`. */
export async function buildByCommand(command: string, site: BuildSite): Promise<BuildResult> {
  const words = ["bash", "-c", command];
  // With several jobs, `make clean all` would do both at once.
  if (/\bclean\b/.test(command)) return site.execute(words, { env: ONE_JOB }).then(() => ({}));
  try {
    await site.execute(words);
    return {};
  } catch (error) {
    if (!(error instanceof BuildFailed && mayHaveRaced(command, error.executed))) throw error;
    await site.execute(words, { env: ONE_JOB });
    return { notes: ["A build failed when make ran several jobs at once, and went through with one."] };
  }
}

const ONE_JOB = { MAKEFLAGS: "-j1" };

/** Not every Makefile is safe to run with several jobs, and it was cubisect that asked for them. */
function mayHaveRaced(command: string, { ending, stderr }: Executed): boolean {
  const isOwnChoice = /\s(-j|--jobs|--parallel)/.test(command);
  const isGenerated = /CMakeFiles\/Makefile2/.test(stderr);
  return !succeeded(ending) && /^g?make(\[\d+\])?: \*\*\*/m.test(stderr) && !isOwnChoice && !isGenerated;
}
