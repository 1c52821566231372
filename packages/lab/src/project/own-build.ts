import type { Executed } from "@cubisect/runner";
import { BuildFailed, type BuildResult, type BuildSite } from "./builder.ts";

const ONE_JOB = { env: { MAKEFLAGS: "-j1" } };
const RACED = "A build failed when make ran several jobs at once, and went through with one.";

/** The user's `--build`. It is cubisect that asks make for several jobs, and not every Makefile is safe with them. */
export class OwnBuild {
  readonly #words: string[];
  #hasRaced = false;

  constructor(private readonly command: string) {
    this.#words = ["bash", "-c", command];
  }

  async runIn(site: BuildSite): Promise<BuildResult> {
    // With several jobs, `make clean all` would do both at once.
    if (this.#hasRaced || /\bclean\b/.test(this.command)) await site.execute(this.#words, ONE_JOB);
    else {
      const failure = await failureOf(site.execute(this.#words));
      if (failure) await this.#retryWithOneJob(site, failure);
    }
    return { notes: this.#hasRaced ? [RACED] : [] };
  }

  async #retryWithOneJob(site: BuildSite, failure: BuildFailed): Promise<void> {
    const errors = makeErrorsIn(failure.executed);
    const isOwnChoice = /\s(-j|--jobs|--parallel)/.test(this.command);
    const isGenerated = errors.some((error) => error.includes("CMakeFiles/Makefile2"));
    if (errors.length === 0 || isOwnChoice || isGenerated) throw failure;

    // Going on in place is quick, and enough to show that the same target fails again.
    const again = await failureOf(site.execute(this.#words, ONE_JOB));
    const repeated = again ? makeErrorsIn(again.executed) : [];
    if (repeated.length > 0 && repeated.every((error) => errors.includes(error))) throw again;
    // Any other result may come from what the first try left, such as the output of a rule that failed.
    await site.startOver(this.#words);
    await site.execute(this.#words, ONE_JOB);
    this.#hasRaced = true;
  }
}

async function failureOf(command: Promise<unknown>): Promise<BuildFailed | undefined> {
  try {
    await command;
    return undefined;
  } catch (error) {
    if (error instanceof BuildFailed) return error;
    throw error;
  }
}

function makeErrorsIn({ stdout, stderr }: Executed): string[] {
  return `${stdout}\n${stderr}`.match(/(?<=^g?make(\[\d+\])?: \*\*\* )(?!Waiting for).*/gm) ?? [];
}
