import { type FailedTest, type Observation, succeeded, TEST_PART, type TestReport } from "@cubisect/model";

/** The runner whose names are guessed from lines such as "FAIL: name". */
export const HOME_MADE = "homeMade";

export interface TestId {
  runner: string;
  name: string;
}

/** What a job's trials show of how the target test's runner behaves. */
export interface SuiteFacts {
  /** The runner's report where the target test failed. */
  example?: TestReport;
  keepsGoing: boolean;
  /** The tests that have failed in one run with it, and so are not it under an earlier name. */
  beside: ReadonlySet<string>;
  /** Some run names the test as passed, so a run that lacks it has left it out, and does not merely predate it. */
  hasPassed: boolean;
  /** Counts of tests within these bounds are no sign that the target test was left out. */
  fewestRan: number;
  mostSkipped: number;
  /** How many tests the whole suite has, as far as the two ends show. */
  size?: number;
}

function reportIn({ tests }: Observation, { runner }: TestId): TestReport | undefined {
  return tests?.find((report) => report.runner === runner);
}

const isWithin = (part: string, whole: string) => part === whole || part.startsWith(whole + TEST_PART);
const wholeTest = (name: string) => name.split(TEST_PART, 1).join();

/** `all` goes from old to new. */
export function suiteFacts(test: TestId, failing: Observation, all: Observation[]): SuiteFacts {
  const example = reportIn(failing, test);
  const reports = [failing, ...all].flatMap((seen) => reportIn(seen, test) ?? []);
  const oldest = all.find((seen) => reportIn(seen, test)?.summaries);
  const [own, old] = [example?.counts, oldest && reportIn(oldest, test)?.counts];
  return {
    example,
    beside: new Set(
      reports.flatMap(({ failed }) =>
        failed.some(({ name }) => name === test.name) ? failed.map(({ name }) => name) : [],
      ),
    ),
    keepsGoing: reports.some(({ keepsGoing }) => keepsGoing),
    hasPassed: reports.some(({ passed }) => passed.some((name) => isWithin(test.name, name))),
    size: own && Math.max(own.ran, old?.ran ?? 0),
    fewestRan: Math.min(own?.ran ?? 0, old?.ran ?? Infinity),
    mostSkipped: Math.max(own?.skipped ?? 0, (oldest && succeeded(oldest.ending) && old?.skipped) || 0),
  };
}

/** What a run says of a test that did not fail in it in the way that is looked for. */
export function statusOf(
  test: TestId,
  seen: Observation,
  suite: SuiteFacts,
): "passed" | "left-out" | "unknown" {
  const isClean = succeeded(seen.ending) && !seen.cudaError;
  const report = reportIn(seen, test);
  if (!report) return isClean ? "passed" : "unknown";
  const { failed, passed, skipped, counts, summaries } = report;
  const isAmong = (names: string[]) => names.some((name) => isWithin(test.name, name));
  if (failed.some(({ name }) => isWithin(test.name, name) || isWithin(name, test.name))) return "unknown";
  if (isAmong(passed)) return "passed";
  if (isAmong(skipped)) return "left-out";
  if (report.listsAll) return isClean && !suite.hasPassed ? "passed" : "left-out";

  const hasFewer =
    counts && summaries > 0 && (counts.ran < suite.fewestRan || counts.skipped > suite.mostSkipped);
  if (isClean) return hasFewer ? "left-out" : "passed";
  if (hasFewer || summaries < Math.max(1, suite.example?.summaries ?? 0)) return "unknown";
  if (failed.some((other) => mayBeRenamed(other, test, suite))) return "unknown";
  if (suite.keepsGoing) return "passed";

  // The runner may stop at the first failure, so only a full count shows that it ran to its end.
  const hasFailedPart = failed.some(({ name }) => wholeTest(name) === wholeTest(test.name));
  const isWhole = counts && suite.size !== undefined && counts.ran >= suite.size + Number(hasFailedPart);
  return isWhole ? "passed" : "unknown";
}

/** A runner that names only failures does not show a test that was moved, renamed or reworded as missing. */
function mayBeRenamed(other: FailedTest, test: TestId, { example, beside }: SuiteFacts): boolean {
  if (beside.has(other.name)) return false;
  const lastPart = (name: string) =>
    name.split(name.includes(TEST_PART) ? TEST_PART : /::|\.(?=[A-Za-z_]\w*$)/).at(-1);
  const message = example?.failed.find(({ name }) => name === test.name)?.message;
  return (
    lastPart(other.name) === lastPart(test.name) ||
    wholeTest(other.name) === wholeTest(test.name) ||
    (message !== undefined && message === other.message)
  );
}
