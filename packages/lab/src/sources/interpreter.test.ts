import { expect, it } from "vitest";
import { chooseInterpreter } from "./interpreter.ts";

const conda = ["1.9.1", "1.10.0", "1.10.4", "1.12.5"];
const supporting = (of, ...minors) => ({
  of,
  accepts: (version) => minors.some((minor) => version.startsWith(`${minor}.`)),
});
const range = [
  supporting("Old 1.0.0", "1.9", "1.10", "1.11"),
  supporting("Old 2.0.0", "1.10", "1.11", "1.12"),
];
const choose = (onPath, requirements = range, offered = conda) =>
  chooseInterpreter(
    { title: "Julia", howToGet: (minor) => `get ${minor}` },
    { onPath, conda: offered },
    requirements,
  );

it("keeps the usual interpreter where the whole range supports it", () => {
  expect(choose("1.11.7")).toEqual({ notes: [] });
  expect(choose(undefined, range.slice(1))).toEqual({ notes: [] });
});

it.each(["1.12.5", undefined])("takes the newest that the range supports, with %s on the PATH", (onPath) => {
  expect(choose(onPath)).toEqual({
    pin: "1.10.4",
    notes: [
      "Julia 1.10.4 was used, because Old 1.0.0 does not support 1.12.5.",
      "The range supports Julia 1.11 too, which conda-forge lacks. If the bug needs it, put it on the PATH: get 1.11.",
    ],
  });
});

it("warns where no version on offer suits every candidate", () => {
  expect(choose("1.12.5", range, [])).toEqual({
    notes: ["Julia 1.12.5 is not supported by Old 1.0.0, which may fail for that reason."],
  });
});
