import { TEST_PART } from "@cubisect/model";
import type { TestRunner } from "./runner.ts";

const FAILURE = /^(.+?): (Test Failed|Error During Test) at .*\n((?:.+\n){0,30})/gm;
/** The heading of a table, and the row of the outermost test set. */
const SUMMARY = /^Test Summary: *\|(.*)\n.*\|(.*)/gm;

/** Julia's `Test`. A test is known by its innermost test set and its expression. */
export const juliaTest: TestRunner = (output) => {
  const failed = [...output.matchAll(FAILURE)].flatMap(([, set, status, body]) => {
    if (!set || body === undefined) return [];
    const [details] = body.split(/^ *Stacktrace:/m);
    const expression = details?.match(/^ +Expression: (.*)/m)?.[1];
    const name = expression ? `${set}${TEST_PART}${expression}` : set;
    if (status === "Test Failed") return { name };
    const message = details?.match(/^ {2}(?!Test threw|Got exception|Expression)(\S.*)/m)?.[1];
    return { name, how: message?.match(/^\w+(?:Error|Exception)\b/)?.[0] ?? "error", message };
  });
  const summaries = [...output.matchAll(SUMMARY)];
  const column = (title: string) =>
    summaries.reduce((sum, [, titles, row]) => {
      // A column is aligned to the right, and is blank where its count is 0.
      const start = titles?.indexOf(title) ?? -1;
      const cell = start < 0 ? undefined : row?.slice(0, start + title.length).match(/\d+$/);
      return sum + Number(cell?.[0] ?? 0);
    }, 0);
  const hasStopped = /^Fail-fast enabled|^ +Got exception outside of a @test/m.test(output);
  return {
    failed,
    passed: [],
    skipped: [],
    listsAll: false,
    summaries: hasStopped ? 0 : summaries.length,
    keepsGoing: true,
    counts: { ran: column("Total") - column("Broken"), skipped: column("Broken") },
  };
};
