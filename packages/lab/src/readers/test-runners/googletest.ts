import { captured, type TestRunner, total } from "./runner.ts";

/** A test's own output may lack a last newline, so a tag need not start its line. */
const tagged = (tag: string) => new RegExp(`\\[ +${tag} +\\] ([\\w/]+\\.[^\\s,]+)`, "g");

export const googleTest: TestRunner = (output) => {
  const named = (tag: string) => captured(output, tagged(tag));
  const [started, passed, skipped, failed] = [named("RUN"), named("OK"), named("SKIPPED"), named("FAILED")];
  const ended = new Set([...passed, ...skipped, ...failed]);
  const crashed = started.filter((name) => !ended.has(name));
  const totals = captured(output, /\[=+\] (\d+) tests? from \d+ test \w+ ran/g);
  const footers = captured(output, /^ *(\d+) FAILED TESTS?$/gm);
  const skips = total(output, /\[ +SKIPPED +\] (\d+) tests?\b/g);
  const disabled = total(output, /YOU HAVE (\d+) DISABLED/g);
  const ran = totals.reduce((sum, count) => sum + Number(count), 0) - skips;
  return {
    failed: [
      ...failed.map((name) => ({ name })),
      ...crashed.map((name) => ({ name, how: "did not finish" })),
    ],
    passed,
    skipped,
    listsAll: started.length > 0,
    summaries: totals.length || footers.length,
    // With --gtest_fail_fast, it reports the remaining tests as skipped.
    keepsGoing: true,
    counts: totals.length > 0 ? { ran, skipped: skips + disabled } : undefined,
  };
};
