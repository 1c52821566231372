import { parseRequest } from "@cubisect/model";
import { expect, it } from "vitest";
import { inFormWords } from "./form-words.ts";

function refusalOf(options) {
  try {
    parseRequest({ files: { "a.cu": "int main() {}" }, ...options });
  } catch (error) {
    return inFormWords(error.message);
  }
}

it.each([
  [{ repo: "r" }, "“Repository” needs “Commits” as OLD..NEW, or a “Package” that it is the source of."],
  [{ toolkit: "1..2", kind: "run" }, "“Run once” tests one environment, but “CUDA toolkit” names several."],
  [{ toolkit: "1..2", include: "inc" }, "Set “Repository”, or set “Flags” to -I…."],
  [{ toolkit: "1..2", maxTrials: 0 }, "“Budget of trials”: "],
  [{ kind: "compare" }, "“Package” as NAME@A,B, or two lines of “Flags”."],
  [{ toolkit: "1,2,3", kind: "reduce" }, "A reduction takes two candidates, the old one first, as in A,B."],
  [
    { toolkit: "1..2", flags: "-O3 --include 'a" },
    "“Flags” has an unclosed quote or a stray backslash: -O3 --include 'a",
  ],
])("words the refusal of %j for the form", (options, words) => {
  expect(refusalOf(options)).toContain(words);
});

it.each([
  "Add a run.sh with these lines:\ncmake --build out",
  'There is no "a --run b".',
  "Try git fetch --unshallow.",
])("leaves alone the command in %j", (message) => expect(inFormWords(message)).toBe(message));

it("names the form's fields in place of flags", () => {
  expect(inFormWords("Pass --flags='-m pytest' to run the tests, or --entry a.py to run it.")).toBe(
    "Set “Flags” to '-m pytest' to run the tests, or “Entry” a.py to run it.",
  );
});
