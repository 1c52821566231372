import { expect, it } from "vitest";
import { BuildFailed } from "./builder.ts";
import { OwnBuild } from "./own-build.ts";

const failsAt = (target) => `make: *** [Makefile:2: ${target}] Error 1`;

/** A tree whose builds print these errors in turn. An empty one is a success. */
function siteWith(errors) {
  const events = [];
  return {
    events,
    startOver: async () => events.push("start over"),
    async execute(_, options) {
      events.push(options ? "one job" : "many jobs");
      const stderr = errors.shift();
      if (stderr) throw new BuildFailed({ stdout: "", stderr });
    },
  };
}

const AFRESH = ["many jobs", "one job", "start over", "one job"];

it.each([
  ["is not make's", ["no such file"], ["many jobs"]],
  ["repeats with one job", [`${failsAt("a")}\n${failsAt("b")}`, failsAt("a")], ["many jobs", "one job"]],
  ["left its target behind", [failsAt("a"), "", failsAt("a")], AFRESH],
  ["cannot be repeated in place", [failsAt("a"), "mkdir: File exists", failsAt("a")], AFRESH],
])("keeps a failure that %s", async (_, errors, events) => {
  const site = siteWith([...errors]);
  await expect(new OwnBuild("make").runIn(site)).rejects.toMatchObject({
    executed: { stderr: errors.at(-1) },
  });
  expect(site.events).toEqual(events);
});

it("keeps to one job once a Makefile has needed that", async () => {
  const [build, site] = [new OwnBuild("make"), siteWith([failsAt("a")])];
  await build.runIn(site);
  expect((await build.runIn(site)).notes).toHaveLength(1);
  expect(site.events).toEqual([...AFRESH, "one job"]);
});
