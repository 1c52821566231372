import { range } from "d3-array";
import { expect, it } from "vitest";
import { drawJob } from "../bench/campaign/jobs.ts";
import { play } from "../bench/campaign/play.ts";
import { HOME } from "./cli/fixture/cli.ts";
import { cubisect } from "./service/fixture/process.ts";

// The short form of bench/campaign.ts. It leaves out the jobs that draw random numbers, so that it cannot fail by chance.
const jobs = range(1, 25)
  .map(drawJob)
  .filter(({ isDeterministic }) => isDeterministic);

it.each(jobs.map((job) => [job.seed, job.traps.join(", "), job]))(
  "job %i is right: %s",
  async (_, __, job) => {
    // The score of `git bisect run` is of no use here, so its test ends at once.
    const { ours } = await play({ ...job, gitTest: "false" }, cubisect(), HOME);
    expect(ours).toMatchObject({ result: "right" });
  },
);
