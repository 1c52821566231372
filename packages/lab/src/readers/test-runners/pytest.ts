import type { FailedTest } from "@cubisect/model";
import { captured, type TestRunner, total } from "./runner.ts";

const ID = String.raw`[^\s:]+\.py::[^\s[]+(?:\[.*?\](?= |$))?`;
const SUMMARY =
  /^(?:=+ )?((?:\d+ (?:failed|passed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests passed)(?:, )?)+) in [\d.]+ ?s/gm;
const SECTION = /^_+ (?:ERROR at \w+ of )?([^\s_].*?|_\w.*?) _+$/m;
const STOPPED = /^!+ (?:stopping after|Interrupted|KeyboardInterrupt|xdist\.|_pytest\.outcomes\.Exit)/m;

/** The tests with this status, which follows the id with `-v`, and precedes it in the summary and with xdist. */
function withStatus(output: string, status: string): string[] {
  return [
    ...captured(output, new RegExp(`^(${ID}) (?:${status})\\b`, "gm")),
    ...captured(output, new RegExp(`^(?:\\[gw\\d+\\] \\[ *\\d+%\\] )?(?:${status}) (${ID})`, "gm")),
  ];
}

export const pytest: TestRunner = (output) => {
  const summaries = captured(output, SUMMARY);
  const sections = summaries.length > 0 ? sectionsOf(output) : [];
  const ids = withStatus(output, "FAILED|ERROR");
  const titled = new Map(sections.map((section) => [section.name, section]));
  const failed = ids.length > 0 ? ids.map((name) => ({ ...titled.get(titleOf(name)), name })) : sections;
  const count = (what: string) => total(summaries.join(), new RegExp(`(\\d+) (?:${what})`, "g"));
  // With -qq there is no summary, and with `--tb=no -rN` there are no names.
  const namesFailures = failed.length > 0 || count("failed|error") === 0;
  return {
    failed,
    passed: withStatus(output, "PASSED"),
    skipped: withStatus(output, "SKIPPED|XFAIL"),
    listsAll: false,
    summaries: STOPPED.test(output) || !namesFailures ? 0 : summaries.length,
    keepsGoing: true,
    counts: { ran: count("failed|passed|xpassed|error"), skipped: count("skipped|deselected|xfailed") },
  };
};

/** The title of a test's traceback: `TestSum.test_large` for `test_sum.py::TestSum::test_large`. */
function titleOf(id: string): string {
  return id.replace(/^.*?::/, "").replaceAll("::", ".");
}

function sectionsOf(output: string): FailedTest[] {
  const [, ...parts] = output.replace(/^=+ PASSES =+$.*?(?=^=+ )/gms, "").split(SECTION);
  return parts.flatMap((name, at) => {
    const body = parts[at + 1];
    if (at % 2 === 1 || body === undefined || name.startsWith("ERROR collecting")) return [];
    const message = /^E +(.+)/m.exec(body)?.[1];
    const type = message && /^([\w.]+)(?::|$)/.exec(message)?.[1];
    return { name, how: type === "AssertionError" ? undefined : type, message };
  });
}
