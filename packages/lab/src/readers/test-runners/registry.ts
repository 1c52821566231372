import { stripVTControlCharacters } from "node:util";
import type { TestReport } from "@cubisect/model";
import { catch2 } from "./catch2.ts";
import { ctest } from "./ctest.ts";
import { googleTest } from "./googletest.ts";
import { homeMade } from "./home-made.ts";
import { juliaTest } from "./julia.ts";
import { pytest } from "./pytest.ts";
import type { TestRunner } from "./runner.ts";
import { tap } from "./tap.ts";
import { unittest } from "./unittest.ts";

/** CTest is last, because each of its tests may be a whole run of another runner, which says more. */
const RUNNERS: Record<string, TestRunner> = { googleTest, catch2, pytest, unittest, juliaTest, tap, ctest };

const MOST_NAMES = 2000;
const LONG_LINE = /^(.{1000}).+/gm;

/** The reports of the test runners that a run's output shows, whatever the language that started them. */
export function readTests(printed: string): TestReport[] | undefined {
  const plain = stripVTControlCharacters(printed).replace(/\r\n?/g, "\n").replace(LONG_LINE, "$1");
  // `ctest -V` puts a test's number before each of its lines.
  const output = /^\d+: Test command: /m.test(plain) ? plain.replace(/^\d+: /gm, "") : plain;
  const read = (runners: Record<string, TestRunner>) =>
    Object.entries(runners)
      .map(([runner, reportOf]) => trimmed({ runner, ...reportOf(output) }))
      .filter(
        ({ failed, passed, skipped, summaries }) =>
          failed.length + passed.length + skipped.length + summaries > 0,
      );
  return [read(RUNNERS), read({ homeMade })].find(({ length }) => length > 0);
}

/** Names each test once. A report too long to keep whole no longer says which tests passed. */
function trimmed(report: TestReport): TestReport {
  const failed = new Map(report.failed.map((test) => [test.name, test]));
  const [passed, skipped] = [[...new Set(report.passed)], [...new Set(report.skipped)]];
  const isCut = failed.size > MOST_NAMES || skipped.length > MOST_NAMES;
  return {
    ...report,
    failed: [...failed.values()].slice(0, MOST_NAMES),
    passed: isCut ? [] : passed.slice(0, MOST_NAMES),
    skipped: skipped.slice(0, MOST_NAMES),
    listsAll: report.listsAll && passed.length <= MOST_NAMES,
    summaries: isCut ? 0 : report.summaries,
  };
}
