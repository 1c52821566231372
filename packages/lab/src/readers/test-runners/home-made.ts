import { type TestRunner, total } from "./runner.ts";

const STATUS = "(?<status>FAIL(?:ED)?|PASS(?:ED)?|OK|ok|SKIP(?:PED)?)";
const WORD = String.raw`[A-Za-z_](?:[\w./<>-]|::)*`;
/** A number on its own is more likely a value than a part of a name. */
const NAME = String.raw`(?<name>(?:[Tt]est|[Cc]ase) #?\d+|${WORD}(?: ${WORD}){0,8}?)`;
const DETAILS = String.raw`(?<details>(?:: |, | - | \().*| (?:in |took )?[\d.]+ ?[mµun]?s)?`;
const RESULTS = [
  // "FAIL: sum", "[ FAIL ] sum", "--- FAIL: TestSum (0.01s)".
  new RegExp(String.raw`^(?:--- |\[ *)?${STATUS}(?: *\]:?|:| -)? +${NAME}${DETAILS}$`),
  // "sum: FAILED", "test sum ... ok".
  new RegExp(String.raw`^${NAME}(?::| ?\.{2,})? +\[?${STATUS}\]?${DETAILS}$`),
];
/** "TEST FAILED" and "Result: FAIL" are the run's footer, and name no test. */
const NO_NAME =
  /^(?:(?:all|some|the|overall|final|tests?|checks?|results?|status|suite|run|summary|total) ?)+$/i;
const COUNT_OF_FAILURES =
  /\b\d+(?:(?: of |\/| out of )\d+)? (?:(?:tests?|checks?|cases?)(?:\(s\))? )?(?:failed|failures?)\b|\b(?:failed|failures)[:=] ?\d+(?:,|$)/i;
const HAS_STOPPED = /\b(?:abort|stopp|bail|fail.?fast|giving up|not run)/i;

/** A runner of the project's own, which prints a name and a status for each test, or for each that fails. */
export const homeMade: TestRunner = (output) => {
  // Ninja reports a failed compilation as "FAILED: file".
  const lines = /^ninja: build stopped/m.test(output) ? [] : output.split("\n").map((line) => line.trim());
  const results = lines
    .filter((line) => /FAIL|PASS|OK|ok|SKIP/.test(line))
    .flatMap((line) => {
      const { name, status, details } = RESULTS.map((form) => form.exec(line)).find(Boolean)?.groups ?? {};
      return name && status && !NO_NAME.test(name) ? [{ name, status, details }] : [];
    });
  const named = (wanted: RegExp) => results.filter(({ status }) => wanted.test(status));
  const passed = named(/PASS|OK/i).map(({ name }) => name);
  const failed = named(/FAIL/).map(({ name, details }) => ({
    name,
    how: details
      ?.replace(/\S*[\d/]\S*(?: [mµun]?s\b)?|\b(?:-?nan|inf|in|took)\b/g, "")
      .match(/\p{L}+/gu)
      ?.join(" "),
    message: details?.match(/^(?:: |, | - )(.+)/)?.[1],
  }));
  const footer = failed.length > 0 ? lines.findLast((line) => COUNT_OF_FAILURES.test(line)) : undefined;
  const ran =
    footer && (total(footer, /(?: of |\/)(\d+)/g) || total(footer, /(\d+) passed/g) + failed.length);
  return {
    failed,
    passed,
    skipped: named(/SKIP/).map(({ name }) => name),
    listsAll: passed.length > 0,
    summaries: Number(footer !== undefined && !HAS_STOPPED.test(output)),
    // "1 test failed" may as well come from a runner that stops at the first failure.
    keepsGoing: failed.length > 1,
    counts: ran && ran > failed.length ? { ran, skipped: 0 } : undefined,
  };
};
