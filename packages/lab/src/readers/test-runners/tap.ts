import { captured, type TestRunner } from "./runner.ts";

const RESULT = /^ *(not )?ok (\d+)(?: -)?(?: ([^#\n]*))?(?:# *(\w+).*)?$/gm;
const DURATION = /[ ,(]*(?:in |took )?\b[\d.]+ ?(?:[mµun]?s|sec\w*)\)?$/;

/** The Test Anything Protocol. */
export const tap: TestRunner = (output) => {
  const plans = captured(output, /^(?:TAP version |1\.\.)(\d+)/gm);
  const isTap = plans.length > 0 || /^not ok \d/m.test(output);
  const results = [...(isTap ? output.matchAll(RESULT) : [])].map(([, not, number, title, directive]) => ({
    name: title?.trim().replace(DURATION, "") || `#${number}`,
    status: directive && /^(skip|todo)/i.test(directive) ? "skipped" : not ? "failed" : "passed",
  }));
  const named = (wanted: string) => results.filter(({ status }) => status === wanted).map(({ name }) => name);
  return {
    failed: named("failed").map((name) => ({ name })),
    passed: named("passed"),
    skipped: named("skipped"),
    listsAll: true,
    summaries: 0,
    keepsGoing: true,
  };
};
