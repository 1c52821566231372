import { randomUUID } from "node:crypto";
import { rm, statfs, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DiskFullError, FULL_DISK_TEXT, succeeded } from "@cubisect/model";
import type { Executed } from "@cubisect/runner";
import { imageObstacle } from "../sources/image/obstacles.ts";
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
  /could(?: not|n't) resolve (?:host|proxy)|unable to resolve host|name or service not known|failure in name resolution|network is unreachable|\b(?:EAI_AGAIN|ENOTFOUND)\b/i;
const DOWNLOAD_FAILED =
  /connection (?:refused|reset|timed out|aborted|closed)|(?:failed|unable|could(?: not|n't)) to connect|ECONN(?:REFUSED|RESET)|ETIMEDOUT|(?:read|operation) timed out|timeout was reached|remote end (?:hung up|closed)|early EOF|too many requests|service (?:temporarily )?unavailable|bad gateway|gateway time-?out|(?:http|error|status)\D{0,20}\b(?:408|429|50[0234])\b|^curl: \(\d+\)|^(?:wget: |[\d :-]+ ERROR )|urlopen error|HTTP Error \d+/im;
/** curl and wget can be told to print nothing, and then only their exit codes tell. */
const DOWNLOADERS: [program: RegExp, codes: number[]][] = [
  [/\bcurl\b/, [5, 6, 7, 18, 22, 28, 35, 52, 55, 56, 92]],
  [/\bwget\b/, [4, 5, 8]],
];
const SHORT_OF_RESOURCES =
  /Killed signal terminated|died due to signal 9\b|\bKilled\s*$|^\S+: line \d+: +\d+ Killed|cannot allocate memory|virtual memory exhausted|cc1\w*: out of memory|fork: (?:retry: )?resource temporarily unavailable|too many open files in system|input\/output error|stale file handle/im;
/** What a build tool adds after the message of the command that failed. */
const TRAILER = /^\s*$|^(g?make|ninja)\b/;
const KILLED_CODE = 128 + 9;

export function troubleOf(step: Step, executed: Executed): Trouble | undefined {
  const lack = imageObstacle(step, executed);
  if (lack) return { delaysMs: [], obstacle: lack };
  const [{ kind, isSetup, command }, { ending, stdout, stderr }] = [step, executed];
  const code = ending.kind === "exited" ? ending.code : undefined;
  if (code === 0 || code === SKIP_CODE || ending.kind === "over-limit") return undefined;
  const [errors, printed] = [linesOf(stderr), linesOf(stdout)];
  const said = (pattern: RegExp, lines = [...errors, ...printed]) =>
    lines.find((line) => pattern.test(line))?.slice(0, 200);

  if (kind === "fetch") {
    const isQuiet = DOWNLOADERS.some(
      ([program, codes]) => code && codes.includes(code) && program.test(command.join(" ")),
    );
    const ending = [...errors.slice(-15), ...printed.slice(-15)];
    const reason =
      said(NO_ROUTE, ending) ?? said(DOWNLOAD_FAILED, ending) ?? (isQuiet && `exit code ${code}`);
    if (reason) return { delaysMs: [500, 2000, 5000], obstacle: `A download failed four times: ${reason}` };
  } else {
    // Many programs warn that they have no network and carry on, so this counts only as their last word.
    const noRoute = !said(/\bfail|assert/i, printed) && said(NO_ROUTE, errors.slice(-1));
    const obstacle = `A ${kind} has no network. Download what it needs with --setup: ${noRoute}`;
    if (noRoute && !/warn/i.test(noRoute)) return { delaysMs: [], obstacle };
  }
  const isKilled = code === KILLED_CODE || (ending.kind === "signalled" && ending.signal === "SIGKILL");
  const shortage = said(SHORT_OF_RESOURCES) ?? (isKilled ? "it was killed" : undefined);
  // A program that needs too much memory every time may be the very bug that is looked for.
  if (shortage)
    return { delaysMs: [500], obstacle: kind === "run" ? undefined : `The machine ran short: ${shortage}` };
  // A set-up has a network, so it can fail by chance without saying so.
  return isSetup ? { delaysMs: [200] } : undefined;
}

function linesOf(output: string): string[] {
  return output
    .slice(-65_536)
    .split("\n")
    .filter((line) => !TRAILER.test(line));
}

const MIB = 2 ** 20;
/** A step that passed with less than this may have lost what it wrote. One that failed may have tidied up since. */
const MIN_FREE_BYTES = { passed: MIB, failed: 64 * MIB };
/** How much a step may have written and removed again. With more left than that, it did not fill this disk. */
const mayHaveWritten = (seconds: number) => Math.min(1024 + 200 * seconds, 16 * 1024) * MIB;

/** What a step did on a full disk is neither cached nor held against the candidate. */
export async function refuseFullDisk(folder: string, executed?: Executed): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  const free = bavail * bsize;
  const hasPassed = executed !== undefined && succeeded(executed.ending);
  const complains = executed && !hasPassed && FULL_DISK_TEXT.test(`${executed.stderr}\n${executed.stdout}`);
  const isFull =
    free < MIN_FREE_BYTES[hasPassed ? "passed" : "failed"] ||
    (complains && (free < mayHaveWritten(executed.seconds) || (await isOverQuota(folder))));
  if (isFull) throw new DiskFullError(`The disk that holds ${folder} is full.`);
}

/** A quota does not show in a file system's free space. */
async function isOverQuota(folder: string): Promise<boolean> {
  const probe = join(folder, randomUUID());
  const written = writeFile(probe, Buffer.alloc(MIN_FREE_BYTES.failed)).finally(() =>
    rm(probe, { force: true }),
  );
  return written.then(
    () => false,
    () => true,
  );
}
