// Makes up jobs with known answers. Each mixes several traps, drawn from its seed.
import { range } from "d3-array";
import { seededRandom } from "../../packages/engine/src/testing/scripted-lab.ts";
import { randomGraph } from "../../packages/engine/src/testing/worlds.ts";

export type Tree = Record<string, string | Buffer | false>;

export interface CampaignJob {
  seed: number;
  traps: string[];
  /** Of each commit. The first is the old end, and the last the new. */
  parents: number[][];
  treeAt(commit: number): Tree;
  reproducer: Tree;
  options: string[];
  /** What a user would give `git bisect run`. `$REPRO` is the reproducer's folder, and `$OLD` the old end's output. */
  gitTest: string;
  /** The commit that causes what the new end does. Where there are two, either will do. */
  culprits: number[];
  /** Other commits at which the same failure really came or went. */
  otherChanges: number[];
  isDeterministic: boolean;
  isPartialClone: boolean;
}

/** The parts of a job that its kind decides. */
type Body = Pick<CampaignJob, "treeAt" | "reproducer" | "options" | "gitTest">;

/** One job while it is drawn. */
class Draw {
  readonly random: () => number;
  readonly parents: number[][];
  readonly traps: string[] = [];
  /** The first parents that lead to the new end, old to new. */
  readonly trunk: number[] = [];
  culprits: number[];
  otherChanges: number[] = [];
  isDeterministic = true;
  readonly #ancestors: Set<number>[] = [];

  constructor(seed: number) {
    this.random = seededRandom(seed);
    const size = this.between(24, 160);
    const line = range(size).map((at) => (at > 0 ? [at - 1] : []));
    this.parents = this.trap("merges", 0.5) ? randomGraph(size, this.random) : line;
    for (const [at, own] of this.parents.entries()) {
      this.#ancestors.push(new Set([at, ...own.flatMap((parent) => [...this.#ancestors[parent]])]));
    }
    for (let at = size - 1; at !== undefined; [at] = this.parents[at]) this.trunk.unshift(at);
    this.culprits = [this.between(1, size)];
  }

  /** From `low`, and below `high`. */
  between(low: number, high: number): number {
    return low + Math.floor(this.random() * (high - low));
  }

  oneOf<T>(choices: T[]): T {
    return choices[this.between(0, choices.length)];
  }

  trap(name: string, chance = 1): boolean {
    const isSet = this.random() < chance;
    if (isSet) this.traps.push(name);
    return isSet;
  }

  /** A trap that draws random numbers while the reproducer runs. */
  chance(name: string, chance = 1): boolean {
    const isSet = this.trap(name, chance);
    this.isDeterministic &&= !isSet;
    return isSet;
  }

  has(commit: number, ancestor: number): boolean {
    return this.#ancestors[commit].has(ancestor);
  }

  /** Several commits after the old end, each an ancestor of the next. Nothing, if the trunk is too short. */
  inOrder(count: number): number[] | undefined {
    if (this.trunk.length <= 2 * count) return undefined;
    const picked = new Set<number>();
    while (picked.size < count) picked.add(this.oneOf(this.trunk.slice(1)));
    return [...picked].sort((a, b) => a - b);
  }

  /** Some commits in a row, between the ends. */
  stretch(longestShare: number): (commit: number) => boolean {
    const size = this.parents.length;
    const start = this.between(1, size - 1);
    const end = Math.min(size - 1, start + 1 + this.between(0, size * longestShare));
    return (commit) => commit >= start && commit < end;
  }

  /** The files `a` and `b`, one of which says "bad" where the bug is. */
  bug(relandChance: number): (commit: number) => Tree {
    const order = this.inOrder(3);
    const [came, went, back] = order && this.trap("reverted and back elsewhere", relandChance) ? order : [];
    if (back) [this.culprits, this.otherChanges] = [[back], [came, went]];
    const [culprit] = this.culprits;
    return (at) => ({
      a: back && this.has(at, came) && !this.has(at, went) ? "bad\n" : "ok\n",
      b: this.has(at, culprit) ? "bad\n" : "ok\n",
    });
  }

  /** A shell test of whether this run shows the bug. */
  shows(flakyChance: number): string {
    const luck = this.chance("flaky", flakyChance) ? ` && ((SRANDOM % 100 < ${this.between(30, 90)}))` : "";
    return `{ grep -q bad a b${luck}; }`;
  }
}

const script = (...lines: string[]) => ({ "check.sh": `${lines.join("\n")}\n` });
const RUN_SCRIPT = 'bash "$REPRO/check.sh"';

function plainFailure(draw: Draw): Body {
  const bug = draw.bug(0.2);
  const complaint = draw.oneOf(['echo "error: tile $((SRANDOM % 64)) has a wrong checksum" >&2', "true"]);
  const data = Buffer.from(range(64).map(() => draw.between(0, 256)));
  const hasData = draw.trap("binary data", 0.2);
  const decoy = draw.trap("another exit code", 0.3) ? draw.stretch(0.3) : () => false;
  return {
    treeAt: (at) => ({ ...bug(at), decoy: decoy(at) && "", golden: hasData && data }),
    reproducer: {
      ...script(
        hasData ? 'cmp -s golden "$(dirname "$0")/weights.bin" || exit 4' : "",
        `${draw.shows(0.3)} && { ${complaint}; exit 3; }`,
        "[ ! -e decoy ] || exit 2",
      ),
      "weights.bin": hasData && data,
    },
    options: [],
    gitTest: RUN_SCRIPT,
  };
}

/** How test runners print a test that passed, one that failed, and the end of a run with `$n` failures. */
const RUNNERS = {
  GoogleTest: [
    'echo "[ RUN      ] Suite.$t"; echo "[       OK ] Suite.$t (0 ms)"',
    'echo "[ RUN      ] Suite.$t"; echo "[  FAILED  ] Suite.$t (0 ms)"',
    'echo "[==========] 2 tests from 1 test suite ran. (1 ms total)"; ((n == 0)) || echo " $n FAILED TEST"',
  ],
  CTest: [
    'echo "    Start $k: $t"; echo "$k/2 Test #$k: $t ..........................   Passed    0.01 sec"',
    'echo "    Start $k: $t"; echo "$k/2 Test #$k: $t ..........................***Failed    0.01 sec"; list+="\t  $k - $t (Failed)\n"',
    'printf "\n%s\n\nTotal Test time (real) =   0.02 sec\n" "$((100 - 50 * n))% tests passed, $n tests failed out of 2"; ' +
      '((n == 0)) || { printf "\nThe following tests FAILED:\n$list"; echo "Errors while running CTest" >&2; }',
  ],
  pytest: [
    "true",
    'echo "FAILED test_tiles.py::test_$t - AssertionError: assert False"',
    '((n == 0)) && echo "2 passed in 0.01s" || echo "$n failed, $((2 - n)) passed in 0.01s"',
  ],
  "a home-made runner": ['echo "ok: $t"', 'echo "FAIL: $t"', '((n == 0)) || echo "Some tests failed."'],
};

function twoTests(draw: Draw): Body {
  const [name, [passed, failed, footer]] = draw.oneOf(Object.entries(RUNNERS));
  draw.trap(`two tests under ${name}`);
  const bug = draw.bug(0.1);
  const otherFails = draw.trap("a test that always fails", 0.2) ? () => true : draw.stretch(0.7);
  return {
    treeAt: (at) => ({ ...bug(at), other: otherFails(at) && "" }),
    reproducer: script(
      "alpha() { [ -e other ]; }",
      `beta() ${draw.shows(0.15)}`,
      "n=0 k=0",
      `for t in alpha beta; do k=$((k + 1)); if $t; then n=$((n + 1)); ${failed}; else ${passed}; fi; done`,
      footer,
      "((n == 0))",
    ),
    options: [],
    gitTest: RUN_SCRIPT,
  };
}

function risingRate(draw: Draw): Body {
  const order = draw.inOrder(2);
  if (!order) return plainFailure(draw);
  draw.chance("a rate that rises twice");
  draw.culprits = order;
  const rates = [0, draw.between(15, 30), draw.between(80, 101)];
  return {
    treeAt: (at) => ({ rate: `${rates[order.filter((step) => draw.has(at, step)).length]}\n` }),
    reproducer: script("((SRANDOM % 100 >= $(cat rate)))"),
    options: [],
    gitTest: RUN_SCRIPT,
  };
}

function changedOutput(draw: Draw): Body {
  const [culprit] = draw.culprits;
  const isBinary = draw.trap("binary output", 0.3);
  const noises = { "a timing": "took $((SRANDOM % 100 < 15)) ms", "an address": "buffer at 0x$SRANDOM" };
  const [name, noise] = draw.oneOf(Object.entries(noises));
  const isNoisy = !isBinary && draw.chance(`${name} in the output`, 0.7);
  const results = isBinary
    ? [0x80, 0xff].map((byte) => Buffer.from([0, 0, byte, 0x3f]))
    : ["sum 10\n", "sum 11\n"];
  return {
    treeAt: (at) => ({ result: results[Number(draw.has(at, culprit))] }),
    reproducer: script("cat result", isNoisy ? `echo "${noise}"` : ""),
    options: ["--output-changes"],
    gitTest: `${RUN_SCRIPT} > "$OLD.now" || exit; [ -e "$OLD" ] || cp "$OLD.now" "$OLD"; cmp -s "$OLD" "$OLD.now"`,
  };
}

function slowdown(draw: Draw): Body {
  const [culprit] = draw.culprits;
  draw.chance("a noisy metric");
  const isMode = draw.trap("a slow mode", 0.25);
  const slower = isMode ? "(SRANDOM % 100 < 35 ? 3000 : 1000)" : `${draw.between(1060, 1400)}`;
  const spike = draw.trap("spikes", 0.5) ? " + (SRANDOM % 100 < 3) * 500" : "";
  return {
    treeAt: (at) => ({ cost: `${draw.has(at, culprit) ? slower : 1000}\n` }),
    reproducer: script(`echo "cubisect-metric cycles=$(( $(cat cost) + SRANDOM % 30${spike} ))"`),
    options: ["--metric", "cycles"],
    // git is even told where the threshold lies.
    gitTest: `out=$(${RUN_SCRIPT}) || exit; ((\${out#*=} < 1045))`,
  };
}

const READS_FILE = `extern "C" { void* fopen(const char*, const char*); int fgetc(void*); char* strrchr(const char*, int); char* strcpy(char*, const char*); }
inline int status() { char path[999] = __FILE__; strcpy(strrchr(path, '/'), "/kernel.txt"); return fgetc(fopen(path, "r")) != '0'; }`;

/** A library of headers, most of whose commits touch nothing that the program includes. */
function headerLibrary(draw: Draw): Body {
  const [culprit] = draw.culprits;
  const status = (code: string) => `inline int status() { return ${code}; }`;
  const causes: Record<string, (isBad: boolean) => Tree> = {
    "a wrong result": (isBad) => ({ "include/status.h": status(`${Number(isBad)}`) }),
    "a compile error": (isBad) => ({ "include/status.h": status(isBad ? "lanes" : "0") }),
    "a file read at run time": (isBad) => ({
      "include/status.h": READS_FILE,
      "include/kernel.txt": `${Number(isBad)}`,
    }),
    __has_include: (isBad) => ({
      "include/status.h": `#if __has_include(CONFIG)\n${status("1")}\n#else\n${status("0")}\n#endif`,
      "include/config.h": isBad && "",
    }),
  };
  const [name, cause] = draw.oneOf(Object.entries(causes));
  draw.trap(name);
  const flags = ["-DCONFIG='\"config.h\"'", ...(draw.trap("-MMD", 0.2) ? ["-MMD"] : [])].join(" ");
  const hasStamp = name === "a wrong result" && draw.trap("a build stamp", 0.5);
  const edits = range(5).map(() => draw.between(1, draw.parents.length));
  const main = hasStamp ? 'printf("built %s\\nstatus %d\\n", __TIME__, status());' : "return status();";
  const build = `g++ -I$PWD/include ${flags} "$REPRO/main.cpp" -o "$OLD.program" && "$OLD.program"`;
  return {
    treeAt: (at) => ({
      ...cause(draw.has(at, culprit)),
      "include/lib.h": `#include "status.h"\nint revision = ${edits.filter((edit) => draw.has(at, edit)).length};\n`,
    }),
    reproducer: {
      "main.cpp": `#include <lib.h>\nextern "C" int printf(const char*, ...);\nint main() { ${main} }\n`,
      "plot.py": draw.trap("a stray script", 0.3) && 'print("a plot")\n',
    },
    options: [`--flags=${flags}`, ...(hasStamp ? ["--output-changes"] : [])],
    gitTest: hasStamp
      ? `${build} > "$OLD.now"; [ -e "$OLD" ] || cp "$OLD.now" "$OLD"; cmp -s "$OLD" "$OLD.now"`
      : build,
  };
}

const KINDS: [weight: number, (draw: Draw) => Body][] = [
  [6, plainFailure],
  [5, twoTests],
  [3, changedOutput],
  [3, headerLibrary],
  [2, slowdown],
  [1, risingRate],
];

const LFS_POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"5e".repeat(32)}\nsize 9000\n`;

/** Puts traps that suit any script before it. */
function withScriptTraps(draw: Draw, body: Body): Body {
  const check = body.reproducer["check.sh"];
  if (!check) return body;
  const gap = draw.trap("a gap", 0.4) ? draw.stretch(0.1) : () => false;
  const stops = draw.oneOf(["exit 125", '{ echo "error: cannot read build.cfg" >&2; exit 9; }']);
  const chatter = draw.trap("chatter", 0.5)
    ? 'echo "Using device 0, error checking on ($SRANDOM)" >&2\n'
    : "";
  const lfs = draw.trap("an unused LFS file", 0.1) && {
    "demo.mp4": LFS_POINTER,
    ".gitattributes": "*.mp4 filter=lfs\n",
  };
  return {
    ...body,
    treeAt: (at) => ({ ...body.treeAt(at), ...lfs, gap: gap(at) && "" }),
    reproducer: { ...body.reproducer, "check.sh": `${chatter}[ ! -e gap ] || ${stops}\n${check}` },
  };
}

export function drawJob(seed: number): CampaignJob {
  const draw = new Draw(seed);
  const kind = draw.oneOf(KINDS.flatMap(([weight, make]) => range(weight).map(() => make)));
  const body = withScriptTraps(draw, kind(draw));
  const isPartialClone = draw.trap("a partial clone", 0.1);
  const { parents, traps, culprits, otherChanges, isDeterministic } = draw;
  return { seed, ...body, parents, traps, culprits, otherChanges, isDeterministic, isPartialClone };
}
