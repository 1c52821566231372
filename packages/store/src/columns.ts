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

export function keywords(texts: (string | undefined)[]): string {
  const lines = texts.flatMap((text) => (text ? [`${text.slice(0, 500)}\n`] : []));
  return storable(lines.join("").toLowerCase());
}
