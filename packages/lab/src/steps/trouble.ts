import { statfs } from "node:fs/promises";
import { DiskFullError, FULL_DISK_TEXT, succeeded } from "@cubisect/model";
import type { Executed } from "@cubisect/runner";
import { SKIP_CODE } from "./failure.ts";
import type { Step } from "./step.ts";

/** A failure that may be this machine's, or its network's, rather than the candidate's. */
export interface Trouble {
  /** How long to wait before each further try. */
  delaysMs: number[];
  /** Why the candidate is untestable if every try ends so. Absent: a failure that repeats is the candidate's. */
  obstacle?: string;
}

const NO_ROUTE =
  /could(?: not|n't) resolve (?:host|proxy)|unable to resolve host|name or service not known|failure in name resolution|network is unreachable|EAI_AGAIN|ENOTFOUND/i;
const DOWNLOAD_FAILED =
  /connection (?:refused|reset|timed out|aborted|closed)|(?:failed|unable|could(?: not|n't)) to connect|ECONN(?:REFUSED|RESET)|ETIMEDOUT|(?:read|operation) timed out|timeout was reached|remote end (?:hung up|closed)|early EOF|too many requests|service (?:temporarily )?unavailable|bad gateway|gateway time-?out|(?:http|error|status)\D{0,20}\b(?:408|429|50[0234])\b|^curl: \(\d+\)|^(?:wget: |[\d :-]+ ERROR )|urlopen error|HTTP Error \d+/im;
/** curl and wget can be told to print nothing, and then only their exit codes tell. */
const DOWNLOADERS: [program: RegExp, codes: number[]][] = [
  [/\bcurl\b/, [5, 6, 7, 18, 22, 28, 35, 52, 55, 56, 92]],
  [/\bwget\b/, [4, 5, 8]],
];
const SHORT_OF_RESOURCES =
  /Killed signal terminated|died due to signal 9\b|\bKilled\s*$|^\S+: line \d+: +\d+ Killed|cannot allocate memory|virtual memory exhausted|cc1\w*: out of memory|fork: (?:retry: )?resource temporarily unavailable|too many open files in system|input\/output error|stale file handle/im;
const KILLED_CODE = 128 + 9;

export function troubleOf(
  { kind, isSetup, command }: Step,
  { ending, stdout, stderr }: Executed,
): Trouble | undefined {
  const code = ending.kind === "exited" ? ending.code : undefined;
  if (code === 0 || code === SKIP_CODE || ending.kind === "over-limit") return undefined;
  const lines = `${stderr.slice(-65_536)}\n${stdout.slice(-16_384)}`.split("\n");
  const said = (pattern: RegExp) =>
    lines
      .find((line) => pattern.test(line))
      ?.trim()
      .slice(0, 200);

  const noRoute = said(NO_ROUTE);
  if (kind === "fetch") {
    const isQuiet = DOWNLOADERS.some(
      ([program, codes]) => code && codes.includes(code) && program.test(command.join(" ")),
    );
    const reason = noRoute ?? said(DOWNLOAD_FAILED) ?? (isQuiet ? `exit code ${code}` : undefined);
    if (reason) return { delaysMs: [500, 2000, 5000], obstacle: `A download failed four times: ${reason}` };
  } else if (noRoute) {
    return {
      delaysMs: [],
      obstacle: `A ${kind} has no network. Download what it needs with --setup: ${noRoute}`,
    };
  }
  const isKilled = code === KILLED_CODE || (ending.kind === "signalled" && ending.signal === "SIGKILL");
  const shortage = said(SHORT_OF_RESOURCES) ?? (isKilled ? "it was killed" : undefined);
  // A program that needs too much memory every time may be the very bug that is looked for.
  if (shortage)
    return { delaysMs: [500], obstacle: kind === "run" ? undefined : `The machine ran short: ${shortage}` };
  // A set-up has a network, so it can fail by chance without saying so.
  return isSetup ? { delaysMs: [200] } : undefined;
}

/** A step that passed with less than this may have lost what it wrote. One that failed may have tidied up since. */
const MIN_FREE_BYTES = { passed: 2 ** 20, failed: 64 * 2 ** 20 };
/** No disk takes more in a second, so a step that says "no space" with more than that left means another file. */
const MAX_WRITTEN_PER_SECOND = 2 ** 31;

/** What a step did on a full disk is neither cached nor held against the candidate. */
export async function refuseFullDisk(folder: string, executed?: Executed): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  const free = bavail * bsize;
  const hasPassed = executed !== undefined && succeeded(executed.ending);
  const said = executed && !hasPassed && FULL_DISK_TEXT.exec(`${executed.stderr}\n${executed.stdout}`)?.[0];
  const isBelievable = said && (/quota/.test(said) || free < (1 + executed.seconds) * MAX_WRITTEN_PER_SECOND);
  if (isBelievable || free < MIN_FREE_BYTES[hasPassed ? "passed" : "failed"]) {
    throw new DiskFullError(`The disk that holds ${folder} is full.`);
  }
}
