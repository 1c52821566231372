import type { ReadOptions } from "@cubisect/model";
import type { Program } from "./programs.ts";
import { isC } from "./snippets.ts";

export interface QuotedError {
  stage: "build" | "run" | "sanitizer";
  text: string;
}

const ERRORS: [QuotedError["stage"], RegExp][] = [
  ["sanitizer", /^={5,} ((?:Invalid|Uninitialized|Barrier error|(?:Error: |ERROR: )?(?:Potential|Race)) .*)/],
  ["build", /^\S+(?:\(\d+\)|:\d+(?::\d+)?): ((?:fatal |catastrophic |internal (?:compiler )?)?error\b.*)/i],
  [
    "build",
    /^((?:ptxas|nvcc|nvlink|cicc)\b.*\b(?:fatal|error) *:.*|NVFORTRAN-[SF]-.*|error(?: #[\w-]+)?: (?!CUDA).*)|(undefined reference to .*|Internal Compiler Error.*)/,
  ],
  [
    "run",
    /^(ERROR: .*|[\w.]*(?:Error|Exception)(?:: .*|$)|what\(\): .*|Segmentation fault.*|\d+: \w+.*: .*)/,
  ],
  [
    "run",
    /(Assertion .* failed.*|CUDA error\b.*|an illegal (?:memory access|instruction) was encountered|misaligned address|unspecified launch failure|illegal (?:memory access|address))/i,
  ],
];

/** The first error among these lines. A phrase in running text counts only where no line is one. */
export function errorIn(lines: string[]): QuotedError | undefined {
  const trimmed = lines.map((line) => line.replace(/^[\s>`]*/, ""));
  for (const patterns of [ERRORS.slice(0, -1), ERRORS.slice(-1)]) {
    for (const line of trimmed) {
      for (const [stage, pattern] of patterns) {
        const text = pattern.exec(line)?.slice(1).find(Boolean);
        if (text)
          return { stage, text: text.split("`").length === 2 ? text.replace(/`[.,]?$|`[.,]? .*/, "") : text };
      }
    }
  }
  return undefined;
}

/** People paste an error under the line that raises it, as a comment. */
export function errorInComments(code: string[]): QuotedError | undefined {
  return errorIn(code.flatMap((line) => /(?:^|# |\/\/ )((?:ERROR|\w+Error): .*)/.exec(line)?.[1] ?? []));
}

const BUILD_FAILS =
  /\b((fail\w*|refuses?|unable) to (compile|build|link)|(not|n't|longer|stopped) (compil|build|link)|(compil\w+|build|link\w*)([- ]time)? (error|fail|break)|(nvcc|ptxas|cicc|compiler) (crash|segfault|hang|reject)|(builds|compiles|compiled) (fine )?(with|on|in|under) [^\n]{0,60}\b(no longer|but not|n't|does not))|\bICE\b/i;

export function saysBuildFails(prose: string, error?: QuotedError): boolean {
  return error ? error.stage === "build" : BUILD_FAILS.test(prose.replaceAll("n't", " not"));
}

const SLOWER =
  /\b(slower|slow-?down|slowed|perf(ormance)? (regress|drop|degrad)\w*|takes? (\S+ ){0,3}longer|longer to)\b/i;
/** A time, a version and another time, as in "10 ms with 12.2 and 25 ms with 12.6". */
const TIMED = /\d ?[mµμun]?s\b[\s\S]{0,40}\d\.\d[\s\S]{0,60}\d ?[mµμun]?s\b/;
const MORE_REGISTERS =
  /\b(more|extra) registers|register (usage|count|pressure) (\w+ )?(increas|grew|went|rose|jump)/i;
const CRASHES = /\b(crash(es|ed)?|segfaults?|aborts)\b/i;
const DENIED = /(\b(not|no|never|without)|n't)( \w+){0,2}? (crash|segfault|abort|slow)\w*/gi;
const WRONG =
  /\b(wrong|incorrect|different|unexpected) (\w+ )?(results?|values?|outputs?|answers?)|miscompil/i;

/** What failing means, where the post shows that it is not simply a crash. */
export function criterionOf({ entry }: Program, prose: string, error?: QuotedError): ReadOptions {
  const compiled = entry.language === "fortran" || isC(entry.language);
  if (compiled && (!entry.starts || saysBuildFails(prose, error))) return { buildOnly: true };
  if (error?.stage === "sanitizer") {
    if (/Race|Potential/.test(error.text)) return { sanitize: "racecheck" };
    if (error.text.startsWith("Uninit")) return { sanitize: "initcheck" };
    return { sanitize: error.text.startsWith("Barrier") ? "synccheck" : "memcheck" };
  }
  if (error || entry.language === "shell") return {};
  if (compiled && MORE_REGISTERS.test(prose)) return { metric: "registers" };
  if (isAboutSpeed(prose)) {
    if (compiled && /\b(compil(e|ation)|build)[- ]times?\b|(longer|slower) to (compile|build)/i.test(prose))
      return { metric: "compile-time" };
    return { metric: /cuda|cuarray|cupy|triton|<<<|thrust/i.test(entry.text) ? "gpu-time" : "wall-time" };
  }
  // A program that checks itself needs no help, and one that draws random numbers never prints the same twice.
  const code = entry.bare.join("\n");
  const checksItself =
    /assert|@test|\braise\b|\b(return|exit\() *(1|EXIT_FAILURE)|return \w+ *(\?|[!=]=)/.test(code);
  const repeats = !/\brand/.test(code) || /seed/.test(code);
  return WRONG.test(prose) && /print|cout|@show/.test(code) && repeats && !checksItself
    ? { outputChanges: true }
    : {};
}

/** A report of a crash may mention that its workaround is slower. */
function isAboutSpeed(prose: string): boolean {
  const said = prose.replace(DENIED, "");
  return !CRASHES.test(said) && (SLOWER.test(said) || (TIMED.test(said) && !WRONG.test(said)));
}
