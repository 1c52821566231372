import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { write } from "../../cli/fixture/cli.ts";
import { Process } from "../../service/fixture/index.ts";
import { CACHED_JOBS } from "../fixture/cached-jobs.ts";
import { makeHome } from "../fixture/home.ts";
import { Repositories } from "../fixture/repositories.ts";

/** Gives the files of a home in which the release has run `CACHED_JOBS`, with each result falsified. */
export async function recordHome(launcher: string[], scratch: string): Promise<Record<string, string>> {
  const repositories = new Repositories(join(scratch, "repositories"));
  repositories.counter();
  const outcomeIn = async (home: string, { files, options }) => {
    const reproducer = write(`${home}-reproducer`, files);
    const env = { ...process.env, ...repositories.env, CUBISECT_HOME: home };
    const command = new Process([...launcher, "run", reproducer, ...options, "--json"], env);
    await command.status;
    return JSON.parse(command.stdout).trials[0].outcome;
  };

  const poisoned = {};
  for (const [index, job] of CACHED_JOBS.entries()) {
    const home = makeHome(join(scratch, `clean-${index}`));
    if ((await outcomeIn(home, job)) !== job.outcome) throw new Error(`Wrong outcome for ${job.poison}.`);
    // Mirrors of repositories hold no results, and are left out. So is a build that would hide its set-up.
    const wanted = job.options.includes("--setup") ? /^cache\/checkout-/ : /^(lists\/|cache\/build-)/;
    for (const path of readdirSync(home, { recursive: true, encoding: "utf8" })) {
      if (!wanted.test(path) || !statSync(join(home, path)).isFile()) continue;
      poisoned[path] = poison(path, readFileSync(join(home, path), "utf8"), job.outcome);
    }
    if ((await outcomeIn(makeHome(join(scratch, `poisoned-${index}`), poisoned), job)) === job.outcome) {
      throw new Error(`The release is not misled by ${job.poison}, so a test with it would show nothing.`);
    }
  }
  return poisoned;
}

function poison(path: string, text: string, outcome: string): string {
  if (path.endsWith("/program")) return `#!/bin/sh\nexit ${outcome === "pass" ? 1 : 0}\n`;
  if (path.endsWith("/made")) return "poisoned\n";
  if (/build-\w+\/record/.test(path) && outcome === "pass") {
    const failure = { ending: { kind: "exited", code: 1 }, stderr: "repro.cpp:1:1: error: poisoned\n" };
    return JSON.stringify({ ...JSON.parse(text), ...failure });
  }
  return text;
}
