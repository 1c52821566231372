import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, it } from "vitest";

/** The packages that each one's source may import. Biome's noImportCycles checks for circles between files. */
const MAY_IMPORT = {
  "packages/model": [],
  "packages/search": [],
  "packages/runner": ["model"],
  "packages/syntax": ["model"],
  "packages/wording": ["model"],
  "packages/report": ["model", "wording"],
  "packages/intake": ["model", "syntax"],
  "packages/store": ["model"],
  "packages/engine": ["model", "search", "syntax", "wording"],
  "packages/lab": ["model", "runner"],
  "packages/github": ["model", "intake", "report", "store"],
  "apps/dashboard": ["model", "wording", "report"],
  "apps/api": ["model", "intake", "store", "github"],
  "apps/worker": ["model", "search", "engine", "lab", "store"],
  "apps/cli": ["model", "intake", "engine", "lab", "report", "store", "api", "worker"],
};

const IMPORT = /\b(?:from|import)[ (]\s*"((?:\.\.?|@cubisect)\/[^"]*)"/g;

function violationsIn(file: string, text: string): string[] {
  const [own] = /^[^/]+\/[^/]+/.exec(file);
  if (!MAY_IMPORT[own]) return [`${own} is not in the table of layers`];
  return [...text.matchAll(IMPORT)].flatMap(([, specifier]) => {
    if (specifier.startsWith("@")) {
      const isAllowed = MAY_IMPORT[own].includes(specifier.split("/")[1]);
      return isAllowed ? [] : `${file} may not import ${specifier}`;
    }
    const target = posix.join(posix.dirname(file), specifier);
    // The CLI reads its version from the root's package.json.
    const isAllowed = target.startsWith(`${own}/`) || target === "package.json";
    return isAllowed ? [] : `${file} reaches out of its package for ${target}`;
  });
}

it("each package imports only the layers below it, and only by their names", () => {
  const listing = ["ls-files", "--cached", "--others", "--exclude-standard", "apps", "packages"];
  const sources = execFileSync("git", listing, { encoding: "utf8" })
    .split("\n")
    .filter((file) => /\/src\/.*(?<!\.test)\.tsx?$/.test(file) && existsSync(file));
  expect(sources).toContain("apps/cli/src/main.ts");
  expect(sources.flatMap((file) => violationsIn(file, readFileSync(file, "utf8")))).toEqual([]);
});

it.each([
  ["packages/engine/src/a.ts", 'import type { Store } from "@cubisect/store";', /may not import/],
  ["packages/model/src/a.ts", 'await import("@cubisect/intake/command-line");', /may not import/],
  ["packages/lab/src/a.ts", 'export * from "../../model/src/range.ts";', /reaches out/],
  ["packages/new/src/a.ts", "", /not in the table/],
])("the check refuses %s with `%s`", (file, text, reason) => {
  expect(violationsIn(file, text)).toEqual([expect.stringMatching(reason)]);
});
