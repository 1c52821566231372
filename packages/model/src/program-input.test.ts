import { expect, it } from "vitest";
import { unusedProgramOptions } from "./program-input.ts";

it.each([
  [{ test: "Math.Add" }, [expect.stringContaining("--args went to ctest")]],
  [{ test: "tests/test_sort.py" }, []],
  [{ run: "./sorter" }, []],
])("says whether --args reaches the program of %o", (options, notes) => {
  expect(unusedProgramOptions({ env: [], args: "--size 9", ...options })).toEqual(notes);
});
