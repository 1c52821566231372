import { expect, it } from "vitest";
import { summaryWithCause } from "./summary.ts";

it.each([
  [
    "lib",
    `@@ -1 +1 @@\n-Subproject commit ${"a".repeat(40)}\n+Subproject commit ${"b".repeat(40)}`,
    "the submodule lib",
  ],
  ["sort.h", "@@ -1 +1 @@\n-int n;\n+short n;", "sort.h:1"],
])("names the place of a cause in %s", (file, diff, place) => {
  const findings = [{ kind: "hunks", minimal: true, hunks: [{ file, startLine: 1, diff }] }];
  const changes = [{ kind: "regression", sides: { from: {}, to: {} }, findings }];
  expect(summaryWithCause({ summary: "It fails.", changes })).toBe(`It fails; the cause is at ${place}.`);
});
