import { expect, it } from "vitest";
import { folders, job, QUICK, repository } from "./fixture/cli.ts";

const folder = folders();

/** Bisects eight commits, and gives the suspects by their positions. */
async function bisect(filesAt, reproducer, ...options) {
  const repo = repository(folder());
  const commits = Array.from({ length: 8 }, (_, at) => repo.commit(`c${at}`, { n: `${at}`, ...filesAt(at) }));
  const range = ["--repo", repo.folder, "--commits", `${commits[0]}..${commits[7]}`, "--no-drill"];
  const { verdict } = await job(["bisect", folder(reproducer), ...range, ...options]);
  return {
    ...verdict,
    suspects: verdict.changes.flatMap(({ suspects }) => suspects.map((id) => commits.indexOf(id))),
  };
}

const UNITTEST = `python3 - <<'END'
import unittest
class Sums(unittest.TestCase):
    def test_ints(self): self.assertTrue(open("ints").read() == "0")
    def test_reals(self): self.assertTrue(open("reals").read() == "0")
unittest.main()
END`;
const HOME_MADE = `for name in ints reals; do grep -q 0 $name || { echo "FAIL: $name"; bad=1; }; done
[ -z "$bad" ] || { echo FAILED; exit 1; }`;

it.each([
  ["unittest", UNITTEST],
  ["a project's own runner", HOME_MADE],
])("follows one test of %s while another comes and goes", async (_, script) => {
  const filesAt = (at) => ({ ints: `${Number(at >= 2 && at < 6)}`, reals: `${Number(at >= 4)}` });
  const { suspects, summary } = await bisect(filesAt, { "check.sh": script });
  expect([suspects, summary]).toEqual([[4], expect.stringContaining("reals failed")]);
});

it("tells two exit codes apart behind a harmless line", async () => {
  const script = 'echo "Using device 0" >&2; n=$(cat n); exit $((n < 2 ? 0 : n < 5 ? 2 : 3))';
  expect((await bisect(() => ({}), { "check.sh": script })).suspects).toEqual([2, 3, 4, 5]);
});

const sum = (at) => ({
  sum: `${Number(at >= 5)}\n`,
  "include/sum.h": `// ${at}\n#define SUM ${Number(at >= 5)}\n`,
});
const STAMPED = `#include "sum.h"
extern "C" int printf(const char*, ...);
int main() { printf("built %s %s\\nsum %d\\n", __DATE__, __TIME__, SUM); }`;

it.each([
  ["the time of its build", { "main.cpp": STAMPED }, []],
  ["a stamp of its set-up", { "show.sh": "cat stamp sum" }, ["--setup", "date +%s%N > stamp"]],
  ["the commit's hash", { "show.sh": "echo at $(git rev-parse --short HEAD); cat sum" }, []],
  ["a time, in long output", { "show.sh": "date +%N | sed s/^0*//; seq 50000; cat sum; seq 50000" }, [QUICK]],
])("finds a change of output beside %s", async (_, reproducer, options) => {
  const { suspects, notes } = await bisect(sum, reproducer, "--output-changes", ...options);
  expect([suspects, notes.join()]).toEqual([[5], expect.stringContaining("was ignored")]);
});
