import { type Change, type Diagnosis, type Hunk, shortName } from "@cubisect/model";
import { formatConfidence, formatMetric, formatRatio } from "@cubisect/wording";
import { code, fenced, link, plain } from "./markdown-text.ts";

export interface PullRequest {
  number: number;
  url: string;
}

/** "`5.7.3` → `5.8.0`, 99.8% sure". */
export function stepOf(change: Change, metric: string | undefined): string {
  const { from, to, suspects, suspectsReason, confidence, rate, levels, ratio, drift } = change;
  const parts = [
    `${names([from])} → ${names([to])}`,
    levels && `from ${formatMetric(levels.from, metric)} to ${formatMetric(levels.to, metric)}`,
    ratio && formatRatio(ratio),
    rate && rate.failures < rate.runs && `failing in ${rate.failures} of ${rate.runs} runs`,
    `${formatConfidence(confidence)} sure`,
  ];
  const step = parts.filter(Boolean).join(", ");
  if (drift) return `${step}. It drifts, and no one candidate is the cause`;
  if (suspects.length < 2) return step;
  return `${step}. It is one of ${names(suspects)}. ${plain(suspectsReason ?? "", 200)}`.trimEnd();
}

/** What the drill-down found, as labels and their text. */
export function causesOf(change: Change, pullRequest?: PullRequest): [string, string | undefined][] {
  const { commitSuspects, component, components = [], dependencies = [] } = change;
  const causes = dependencies
    .filter(({ cause }) => cause)
    .slice(0, 3)
    .map(({ name, from, to }) => `${names([name])} ${names([from ?? "none"])} → ${names([to ?? "none"])}`);
  return [
    ["Dependency", causes.join(", ")],
    ["Commit", commitOf(change, pullRequest) ?? (commitSuspects && `one of ${names(commitSuspects)}`)],
    ["Lines", linesOf(change)],
    ["Component", component ? code(component) : components.length > 0 ? `among ${names(components)}` : ""],
  ];
}

function commitOf({ commit, commitInfo }: Change, pullRequest?: PullRequest): string | undefined {
  const hash = commit ?? commitInfo?.hash;
  if (!hash) return undefined;
  const home = /^https:\/\/[^@]+?(?=(\.git)?\/?$)/.exec(commitInfo?.repo ?? "")?.[0];
  return [
    link(names([hash]), home && `${home}/commit/${hash}`),
    commitInfo &&
      plain(
        commitInfo.subject.replace(/ \(#\d+\)$/, (number) => (pullRequest ? "" : number)),
        150,
      ),
    pullRequest && `(${link(`#${pullRequest.number}`, pullRequest.url)})`,
  ]
    .filter(Boolean)
    .join(" ");
}

function linesOf({ hunks = [], hunkCount, hunksMinimal, revertCures }: Change): string | undefined {
  if (hunks.length === 0) return undefined;
  const share = hunkCount && hunkCount > hunks.length ? ` (${hunks.length} of ${hunkCount} hunks)` : "";
  const revert = revertCures ? "brings the old behaviour back" : "is not enough by itself";
  return [
    names(hunks.map(placeOf)) + share,
    hunksMinimal === false && "Fewer may be enough",
    revertCures !== undefined && `Reverting this on the new end ${revert}`,
  ]
    .filter(Boolean)
    .join(". ");
}

function placeOf({ file, startLine, endLine }: Hunk): string {
  return `${file}:${startLine}${endLine > startLine ? `-${endLine}` : ""}`;
}

export function diffOf(hunks: Hunk[]): string {
  const text = hunks.map(({ file, diff }, index) =>
    file === hunks[index - 1]?.file ? diff.trimEnd() : `--- a/${file}\n+++ b/${file}\n${diff.trimEnd()}`,
  );
  return fenced(text.join("\n"), "diff", 8000);
}

export function diagnosisOf({ kind, kernel, file, line, access, bytes, threads, hint }: Diagnosis): string {
  const parts = [
    plain(kind.replaceAll("-", " "), 60) + (kernel ? ` in ${code(kernel, 120)}` : ""),
    file && `at ${code(line ? `${file}:${line}` : file, 120)}`,
    access && `on ${access === "atomic" ? "an" : "a"} ${access}${bytes ? ` of ${bytes} bytes` : ""}`,
    threads && `by ${plain(threads, 120)}`,
  ];
  return `${parts.filter(Boolean).join(", ")}. ${plain(hint ?? "", 300)}`.trimEnd();
}

function names(items: string[]): string {
  const shown = items.slice(0, 6).map((item) => code(shortName(item), 100));
  return shown.join(", ") + (items.length > shown.length ? ` and ${items.length - shown.length} more` : "");
}
