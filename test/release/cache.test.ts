import { expect, it } from "vitest";
import { folders, job } from "../cli/fixture/cli.ts";
import { CACHED_JOBS } from "./fixture/cached-jobs.ts";
import { makeHome } from "./fixture/home.ts";
import { released } from "./fixture/released.ts";
import { Repositories } from "./fixture/repositories.ts";

const folder = folders();

// The release's cache keys leave inputs out, so any result that it cached may be stale.
it.each(CACHED_JOBS)(
  "does not take from the release's cache $poison",
  async ({ files, options, outcome }) => {
    const repositories = new Repositories(folder());
    repositories.counter();
    const env = { ...repositories.env, CUBISECT_HOME: makeHome(folder(), released("home.json")) };
    const { trials } = await job(["run", folder(files), ...options], env);
    expect(trials).toMatchObject([{ outcome, observation: { stage: "run" } }]);
  },
);
