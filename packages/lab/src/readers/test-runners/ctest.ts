import { captured, type TestRunner } from "./runner.ts";

const RESULT = /^ *\d+\/\d+ Test +#\d+: (.+?) \.+(?: +|\*\*\*)(\w.*?) +[\d.]+ sec$/gm;
const FAILED_LIST = /^The following tests FAILED:\n((?:[ \t]+\d+ - .*\n?)+)/gm;
const LISTED = /\d+ - (.+) \(([^()]+)\)/g;

export const ctest: TestRunner = (output) => {
  const pairs = (text: string, pattern: RegExp) =>
    [...text.matchAll(pattern)].flatMap(([, name, status]) => (name && status ? [{ name, status }] : []));
  const results = pairs(output, RESULT);
  const lists = captured(output, FAILED_LIST);
  const wasNotRun = ({ status }: { status: string }) => /^(Skipped|Not Run|Disabled)/.test(status);
  const listed = pairs(lists.join("\n"), LISTED);
  return {
    failed: listed
      .filter((test) => !wasNotRun(test))
      .map(({ name, status }) => ({ name, how: status === "Failed" ? undefined : status })),
    passed: results.filter(({ status }) => status === "Passed").map(({ name }) => name),
    skipped: [...results, ...listed].filter(wasNotRun).map(({ name }) => name),
    listsAll: results.length > 0,
    summaries: captured(output, /^(\d+)% tests passed/gm).length || lists.length,
    // --stop-on-failure shows as tests that are missing from the results.
    keepsGoing: true,
  };
};
