import { TEST_PART } from "@cubisect/model";
import { captured, type TestRunner, total } from "./runner.ts";

/** Before what a test case or a section reports: its names between two rules, its place, and a row of dots. */
const HEADING = /^-{40,}\n((?:.+\n){1,20}?)-{40,}\n.+\n\.{40,}$/m;

/** The console reporter of versions 2 and 3. It names no test that passes. */
export const catch2: TestRunner = (output) => {
  const [, ...parts] = output.split(HEADING);
  const blocks = parts.flatMap((heading, at) => {
    const body = parts[at + 1];
    return at % 2 === 0 && body !== undefined ? [{ name: nameOf(heading), body }] : [];
  });
  const failed = blocks
    .filter(({ body }) => /: FAILED:$/m.test(body))
    .map(({ name, body }) => ({
      name,
      how: /^due to (?:an? )?(fatal error|unexpected exception)/m.exec(body)?.[1],
      message: /: FAILED:\n +(.+)/.exec(body)?.[1],
    }));
  const tallies = captured(output, /^test cases: +(\d+ \|.*)/gm);
  const clean = captured(output, /^All tests passed \(.* in (\d+) test cases?\)/gm);
  const skipped = total(tallies.join(), /(\d+) skipped/g);
  const all = total([...tallies, ...clean].join("\n"), /^(\d+)/gm);
  const crashes = failed.filter(({ how }) => how === "fatal error").length;
  return {
    failed,
    passed: [],
    skipped: blocks.filter(({ body }) => /: SKIPPED:$/m.test(body)).map(({ name }) => name),
    listsAll: false,
    // Another reporter's summary comes with no names, so it says nothing of any one test.
    summaries:
      failed.length === 0 && /[1-9]\d* failed(?! as)/.test(tallies.join())
        ? 0
        : Math.max(0, tallies.length + clean.length - crashes),
    // Nothing in the output shows --abort.
    keepsGoing:
      tallies.length === 1 && failed.length > 1 && total(output, /^assertions:.*?(\d+) failed(?! as)/gm) > 1,
    counts: { ran: all - skipped, skipped },
  };
};

/** A long name is wrapped, and sections are indented by two spaces. */
function nameOf(heading: string): string {
  return heading
    .trimEnd()
    .replace(/\n {2}(?=\S)/g, TEST_PART)
    .replace(/\s*\n\s*/g, " ");
}
