import { captured, type TestRunner } from "./runner.ts";

/** With --repeat, only one of a test's lines starts with a count. A failure's reason may end its line early. */
const RESULT = /^ *(?:\d+\/\d+ )?Test +#\d+: (.+?) \.{3,}(?: +|\*\*\*)?(\w.*?)(?: +[\d.]+ sec)?$/gm;
const FAILED_LIST = /^The following tests FAILED:\n((?:[ \t]+\d+ - .*\n?)+)/gm;
const LISTED = /\d+ - (.+) \(([^()]+)\)/g;

interface Result {
  name: string;
  status: string;
}

export const ctest: TestRunner = (output) => {
  const pairs = (text: string, pattern: RegExp): Result[] =>
    [...text.matchAll(pattern)].flatMap(([, name, status]) => (name && status ? [{ name, status }] : []));
  const results = pairs(output, RESULT);
  const lists = captured(output, FAILED_LIST);
  const wasNotRun = ({ status }: Result) => /^(Skipped|Not Run|Disabled)/.test(status);
  // The list is missing if CTest was stopped, or its output filtered. A repeated test's last result counts.
  const latest = [...new Map(results.map((result) => [result.name, result])).values()];
  const listed = lists.length > 0 ? pairs(lists.join("\n"), LISTED) : latest.map(asListed);
  return {
    failed: listed
      .filter((test) => test.status !== "Passed" && !wasNotRun(test))
      .map(({ name, status }) => ({ name, how: status === "Failed" ? undefined : status })),
    passed: latest.filter(({ status }) => status === "Passed").map(({ name }) => name),
    skipped: [...results, ...listed].filter(wasNotRun).map(({ name }) => name),
    listsAll: results.length > 0,
    summaries: captured(output, /^(\d+)% tests passed/gm).length || lists.length,
    // --stop-on-failure shows as tests that are missing from the results.
    keepsGoing: true,
  };
};

/** A result in the words of the list: "SEGFAULT" for "Exception: SegFault", and without its details. */
function asListed({ name, status }: Result): Result {
  const exception = /^Exception: (\w+)/.exec(status)?.[1];
  return { name, status: exception?.toUpperCase() ?? status.replace(/( {2}|\*\*\*).*/, "") };
}
