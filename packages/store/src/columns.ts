import { stripVTControlCharacters } from "node:util";
import {
  axisTitleOf,
  culpritOf,
  entryOf,
  JobRequest,
  mainChangeOf,
  parsePackage,
  type Trial,
  titleOf,
  type Verdict,
  versionsOf,
} from "@cubisect/model";

/** Makes text safe for a Postgres column, which takes no NUL and no lone surrogate. */
export function storable(text: string): string {
  return Buffer.from(text).toString().replaceAll("\0", "\uFFFD");
}

/** The request of a job or a watch. It is parsed again, so that options newer than the row get their defaults. */
export function requestOfRow(row: { request: string }): JobRequest {
  return JobRequest.parse(JSON.parse(row.request));
}

export function withoutOutput(trial: Trial): Trial {
  return {
    ...trial,
    observation: { ...trial.observation, stdout: "", stderr: "", comparableStdout: undefined },
  };
}

/** The columns that are derived from a request, for listing and searching jobs. */
export function requestColumns(request: JobRequest) {
  const { files, repo, gpu } = request;
  const names = Object.keys(files);
  return {
    title: storable(titleOf(entryOf(request).file)),
    axis: storable(axisTitleOf(request)),
    wantedGpu: gpu && storable(gpu),
    keywords: keywords([
      ...names.slice(0, 20),
      request.test,
      request.run,
      request.build,
      ...request.take,
      ...request.patch,
      ...versionsOf(request),
      ...request.package.map((spec) => parsePackage(spec).id),
      repo,
      request.metric,
      request.reportedError,
    ]),
  };
}

/** The columns that are derived from a verdict, for listing jobs and finding related ones. */
export function verdictColumns(verdict: Verdict) {
  const commit = mainChangeOf(verdict)?.commit ?? null;
  const culprit = culpritOf(verdict);
  return {
    verdict: JSON.stringify(verdict),
    verdictKind: verdict.kind,
    summary: storable(verdict.summary),
    culprit: culprit ? storable(culprit) : null,
    commit,
    // Postgres limits the size of an indexed value.
    signature: verdict.failure ? storable(verdict.failure.signature.slice(0, 500)) : null,
  };
}

export function verdictKeywords({ summary, failure, diagnosis, changes }: Verdict): string {
  const ofChanges = changes
    .slice(0, 10)
    .flatMap(({ from, to, commit, commitInfo, hunks }) => [
      from,
      to,
      commit,
      commitInfo?.subject,
      hunks?.[0]?.file,
    ]);
  return keywords([summary, failure?.message, diagnosis?.kind, diagnosis?.kernel, ...ofChanges]);
}

export const KEYWORD_LENGTH = 500;
const ERROR_LINE = /error|fail|assert|exception|fault|abort|fatal|undefined/i;
const MOST_ERROR_LINES = 6;

/** The lines that a user may copy from a trial that did not pass, each as a keyword. */
export function trialKeywords({ outcome, reason, observation: { stdout, stderr } }: Trial): string[] {
  if (outcome === "pass") return [];
  const lines = stripVTControlCharacters(`${stdout}\n${stderr}`)
    .trim()
    .split(/\s*\n\s*/);
  const errors = lines.filter((line) => ERROR_LINE.test(line)).slice(0, MOST_ERROR_LINES);
  return [reason, ...errors, lines.at(-1)].map((line) => keywords([line]));
}

export function keywords(texts: (string | undefined)[]): string {
  const lines = texts.flatMap((text) => (text ? [`${text.slice(0, KEYWORD_LENGTH)}\n`] : []));
  return storable(lines.join("").toLowerCase());
}
