import { TEST_PART } from "@cubisect/model";
import { captured, type TestRunner, total } from "./runner.ts";

const FAILURE = /^={70}\n(FAIL|ERROR): (\w+) \(([\w.]+)\)(?: (.+))?\n((?:(?!={70}$|Ran \d+ test).*\n)*)/gm;
/** With `-v`. A docstring's first line goes between the name and the status. */
const RESULT = /^(\w+) \(([\w.]+)\)(?:\n(?!\w+ \([\w.]+\)).*)? \.\.\. (ok|skipped|expected failure)\b/gm;

export const unittest: TestRunner = (output) => {
  const failed = [...output.matchAll(FAILURE)].flatMap(([, status, method, place, subtest, traceback]) => {
    if (!method || !place || place.includes("_FailedTest")) return [];
    const exception = [...(traceback?.matchAll(/^ .*\n(([\w.]+)(?::.*)?)$/gm) ?? [])].at(-1);
    const name = [nameOf(method, place), ...(subtest ? [subtest] : [])].join(TEST_PART);
    return { name, how: status === "ERROR" ? exception?.[2] : undefined, message: exception?.[1] };
  });
  const results = [...output.matchAll(RESULT)].flatMap(([, method, place, status]) =>
    method && place ? [{ name: nameOf(method, place), hasPassed: status === "ok" }] : [],
  );
  const summaries = captured(output, /^(Ran \d+ tests? in [\d.]+s\n+(?:OK|FAILED).*)/gm);
  const skipped = total(summaries.join(), /(?:skipped|expected failures)=(\d+)/g);
  // The tests of a module that cannot be imported, or of a class that cannot be set up, are not run.
  const lostTests = /^ERROR: (?:setUp(?:Class|Module) |\S+ \(unittest\.loader\.)/m.test(output);
  return {
    failed,
    passed: results.filter(({ hasPassed }) => hasPassed).map(({ name }) => name),
    skipped: results.filter(({ hasPassed }) => !hasPassed).map(({ name }) => name),
    listsAll: false,
    summaries: lostTests ? 0 : summaries.length,
    // Nothing in the output shows --failfast.
    keepsGoing:
      summaries.length === 1 && /^[.sx]*[FE][.sxFE]+\n={70}$|\.\.\. (?:FAIL|ERROR)\n\w+ \(/m.test(output),
    counts: { ran: total(summaries.join(), /Ran (\d+)/g) - skipped, skipped },
  };
};

/** Since Python 3.11, the place ends with the method's name. */
function nameOf(method: string, place: string): string {
  const name = place.endsWith(`.${method}`) ? place : `${place}.${method}`;
  return name.replace(/^__main__\./, "");
}
