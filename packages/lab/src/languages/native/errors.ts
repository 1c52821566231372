import type { ReadError } from "@cubisect/model";
import { type ErrorRule, errorOf } from "../rules.ts";

/** Tried in order on each line. */
const RULES: ErrorRule[] = [
  [
    "compiler-crash",
    /^(?:(?<file>\S+?)[(:](?<line>\d+)\S*: )?.*?(?<message>internal (?:compiler )?error\b.*)/i,
  ],
  ["compiler-crash", /^nvcc error\s*: (?<message>'.*' died .*)/],
  ["compiler-crash", /^(?<message>LLVM ERROR: .*)/],
  [
    "compiler-crash",
    /^(?:fatal error: (?=error in backend)|clang\S*: error: (?=.* due to signal))(?<message>.*)/,
  ],
  // nvcc's front end, then gcc and clang, then ptxas.
  ["compile-error", /^(?<file>\S.*?)\((?<line>\d+)\): (?:catastrophic )?error(?: #[\w-]+)?: (?<message>.*)/],
  ["compile-error", /^(?<file>[^\s:]+):(?<line>\d+)(?::\d+)?: (?:fatal )?error: (?<message>.*)/i],
  ["compile-error", /^ptxas (?:\S+, line \d+; )?(?:error|fatal)\s*: (?!Ptx assembly aborted)(?<message>.*)/],
  ["link-error", /^nvlink (?:error|fatal)\s*: (?<message>.*)/],
  ["link-error", /(?<message>(?:undefined reference to|multiple definition of) [`'‘][^']*')/],
  ["link-error", /^\S*ld(?:\.\w+)?: (?!warning|final link|.*in function)(?<message>.*)/],
  [
    "compile-error",
    /^(?:(?:nvcc|fatbinary) fatal\s*|(?:cc1\w*|g\+\+|gcc|f951|gfortran): (?:fatal )?error|Command-line error): (?<message>.*)/i,
  ],
  [
    "compile-error",
    /^(?:g?make(?:\[\d+\])?: \*\*\*|ninja: error:) (?<message>No rule to make target '[^']*'|No targets specified and no makefile found|.* missing and no known rule to make it|unknown target '[^']*')/,
  ],
  ["compile-error", /^CMake Error(?: at (?<file>[^\s:]+):(?<line>\d+)[^:]*| in [^\s:]+)?: (?<message>.+)/],
  ["assertion", /(?<file>[^\s:]+):(?<line>\d+): .*(?<message>Assertion [`'].*' failed)/],
  ["exception", /^terminate called after throwing an instance of (?<message>.*)/],
  ["exception", /^\s*what\(\):\s+(?<message>.*)/],
];

const MAX_ERRORS = 50;
const MAX_LINE = 2000;

/** The errors of C++ and CUDA compilers, of linkers, and of the programs that they make. */
export function readNativeErrors(output: string): ReadError[] {
  const errors = new Map<string, ReadError>();
  // CMake gives its reason on the lines below the place.
  const joined = output.replace(/^CMake Error.*:(?:(?:\r?\n)+ {2}.+){1,3}/gm, (error) =>
    error.replace(/\s+/g, " "),
  );
  for (const text of joined.split(/\r?\n/)) {
    if (errors.size === MAX_ERRORS) break;
    if (!/error|fatal|\*\*\* No|ld\b|undefined|multiple|Assertion|terminate|what/i.test(text)) continue;
    const error = readLine(text.slice(0, MAX_LINE));
    if (error && !errors.has(error.message)) errors.set(error.message, error);
  }
  return [...errors.values()];
}

function readLine(text: string): ReadError | undefined {
  for (const [kind, pattern] of RULES) {
    const error = errorOf(kind, pattern.exec(text));
    if (error) return error;
  }
  return undefined;
}

/** A compiler that refuses its options or its host has not looked at the code. */
export function compilerObstacle(output: string): string | undefined {
  const refusal =
    /^nvcc fatal\s*: ((?:Unknown option|Unsupported gpu arch|Value .* is not defined for option|Don't know what to do|A single input file|Failed to preprocess host).*)/m.exec(
      output,
    ) ??
    /error: (unrecognized command-line option .*)/.exec(output) ??
    /^clang\S*: error: ((?:unknown argument|unable to execute command: posix_spawn|unsupported (?:option|CUDA gpu arch)|cannot find (?:libdevice|CUDA)|GPU arch .* is supported).*)/m.exec(
      output,
    ) ??
    /^ptxas (?:fatal|error)\s*: ((?:Unknown option|Value .* is not defined for option).*)/m.exec(output) ??
    /#error -- (unsupported \w+ version![^.]*)/.exec(output) ??
    /^nvfortran-Error-(Unknown switch.*)/m.exec(output);
  return refusal ? `The compiler refuses to start: ${refusal[1]?.slice(0, 200)}` : undefined;
}
