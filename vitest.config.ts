import { defineConfig } from "vitest/config";

export default defineConfig({
  // Node 20 has no `using`.
  oxc: { target: "node20" },
  test: {
    include: ["{apps,packages,test}/**/*.test.ts"],
    globalSetup: "scripts/prisma.mjs",
    maxWorkers: 2,
    // Tests install real toolkits and start real servers. These limits are only there to end a hang.
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
});
