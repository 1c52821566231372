import { entryOf, JobRequest, parsePackage, type Trial, titleOf, type Verdict } from "@cubisect/model";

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
  const { files, toolkit, repo, commits, gpu } = request;
  const names = Object.keys(files);
  const packages = request.package.map((spec) => spec.replace("@", " "));
  const repoName = repo?.replace(/(\/?\.git)?\/*$/, "").replace(/.*\//s, "");
  const given = [
    ...(commits ? [`${repoName} ${commits}`] : []),
    ...packages,
    ...(request.image ? [`image ${request.image}`] : []),
    ...(request.lockfiles ? [`lockfiles ${request.lockfiles}`] : []),
    ...(toolkit ? [`toolkit ${toolkit}`] : []),
  ];
  const varying = given.filter((axis) => /\.\.|,/.test(axis));
  return {
    title: storable(titleOf(entryOf(request).file)),
    axis: storable((varying.length > 0 ? varying : given).join(" × ")),
    wantedGpu: gpu && storable(gpu),
    keywords: keywords([
      ...names.slice(0, 20),
      request.test,
      request.run,
      request.build,
      ...request.take,
      ...request.patch,
      ...given,
      ...request.package.map((spec) => parsePackage(spec).id),
      repo,
      request.metric,
      request.reportedError,
    ]),
  };
}

/** The columns that are derived from a verdict, for listing jobs and finding related ones. */
export function verdictColumns(verdict: Verdict) {
  const change = verdict.changes.findLast(({ kind }) => kind === verdict.kind);
  const commit = change?.commit ?? null;
  const culprit = commit ?? (change?.suspects.length === 1 ? change.to : undefined);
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
