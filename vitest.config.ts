import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/**
 * The longest files start first, so that short ones fill the end. `toolkits` also installs the toolkits that later
 * files use, which two files that started together would both do.
 */
const FIRST = [
  /\/test\/.*julia/,
  /\/test\/install/,
  /\/test\/cli\/toolkits/,
  /\/test\/.*python/,
  /\/test\//,
  /./,
];

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification) =>
      FIRST.findIndex((pattern) => pattern.test(moduleId.slice(this.ctx.config.root.length)));
    return (await super.sort(files)).sort((one, other) => rank(one) - rank(other));
  }
}

// A project that extended the root would take `maxWorkers` too, and then ignore `--maxWorkers`.
const project = (name: string, include: string, isolate: boolean) => ({
  // Node 20 has no `using`.
  oxc: { target: "node20" },
  // Tests install real toolkits and start real servers. These limits are only there to end a hang.
  test: { name, include: [include], isolate, testTimeout: 900_000, hookTimeout: 900_000 },
});

export default defineConfig({
  test: {
    globalSetup: "scripts/prisma.mjs",
    // One more than CI has cores, since tests also wait: for downloads, leases and retries.
    maxWorkers: 3,
    sequence: { sequencer: LongestFirst },
    projects: [
      project("paths", "test/**/*.test.ts", true),
      // These files share their processes and modules, so each must undo what it changes of either.
      project("units", "{apps,packages}/**/*.test.ts", false),
    ],
  },
});
