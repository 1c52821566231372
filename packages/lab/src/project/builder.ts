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
  /** Brings the tree back to the commit's own files, and repeats the commands that have succeeded, but for one. */
  startOver(without?: string[]): Promise<void>;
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
  last?: { configuration: string; targets: string[]; testFolder: string };
  /** What a user would type to do the same. */
  commands?: string[][];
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
  constructor(
    test: string,
    readonly nearest: string[],
  ) {
    super(lacksTest(test));
  }
}

export function lacksTest(test: string): string {
  return `The test ${test} does not exist at this commit. To lay it over every commit, add --take REF:PATH.`;
}
