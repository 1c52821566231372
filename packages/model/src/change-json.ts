import { type ChangeFinding, type Conclusion, findingOf, type StoredChange } from "./change.ts";
import type { Change, Verdict } from "./verdict.ts";

/** The form in which a verdict is stored, served and printed by `--json`. */
export function verdictJson(conclusion: Conclusion): Verdict {
  return { ...conclusion, changes: conclusion.changes.map(changeJson) };
}

export function changeJson({ findings, ...change }: StoredChange): Change {
  const current = findings.filter((finding) => finding === findingOf({ findings }, finding.kind));
  return Object.assign(change, ...current.map(fieldsOf));
}

function fieldsOf(finding: ChangeFinding): Partial<Change> {
  switch (finding.kind) {
    case "several-suspects":
      return { suspectsReason: finding.reason };
    case "rate":
      return { rate: { failures: finding.failures, runs: finding.runs } };
    case "step": {
      const { ratio, interval, levels, unit } = finding;
      return { ratio, ...(interval && { interval }), levels, ...(unit && { unit }) };
    }
    case "time-limit":
      return { ratio: null };
    case "drift":
      return { drift: true };
    case "kernels":
      return finding.kernels.length > 0 ? { kernels: finding.kernels } : {};
    case "dependencies":
      return finding.dependencies.length > 0 ? { dependencies: finding.dependencies } : {};
    case "components": {
      const { components } = finding;
      return components.length === 1 ? { component: components[0] } : { components };
    }
    case "commit":
      return { commit: finding.hash, ...(finding.info && { commitInfo: finding.info }) };
    case "commit-suspects":
      return { commitSuspects: finding.hashes };
    case "hunks":
      return { hunks: finding.hunks, hunkCount: finding.total, hunksMinimal: finding.minimal };
    case "revert":
      return { revertCures: finding.cures, ...(finding.at && { revertedAt: finding.at }) };
    case "machine-code":
      return { machineCode: finding.kernels };
  }
}

/** The inverse of `changeJson`. The findings come in the order in which a reader should meet them. */
export function changeFromJson(json: Change): StoredChange {
  const { kind, from, to, suspects, confidence, sides } = json;
  return { kind, from, to, suspects, confidence, ...(sides && { sides }), findings: [...findingsIn(json)] };
}

function* findingsIn(json: Change): Generator<ChangeFinding> {
  const { levels, unit, ratio = null, interval, commitInfo, hunks } = json;
  if (json.suspectsReason !== undefined) yield { kind: "several-suspects", reason: json.suspectsReason };
  if (json.rate) yield { kind: "rate", ...json.rate };
  if (levels) yield { kind: "step", levels, ...(unit && { unit }), ratio, ...(interval && { interval }) };
  else if (json.ratio === null) yield { kind: "time-limit" };
  if (json.drift) yield { kind: "drift" };
  if (json.kernels?.length) yield { kind: "kernels", kernels: json.kernels };
  if (json.dependencies?.length) yield { kind: "dependencies", dependencies: json.dependencies };

  const components = json.component ? [json.component] : json.components;
  if (components?.length) yield { kind: "components", components };
  const hash = json.commit ?? commitInfo?.hash;
  if (hash) yield { kind: "commit", hash, ...(commitInfo && { info: commitInfo }) };
  if (json.commitSuspects) yield { kind: "commit-suspects", hashes: json.commitSuspects };
  if (hunks?.length) {
    const { hunkCount = hunks.length, hunksMinimal = true } = json;
    yield { kind: "hunks", hunks, total: hunkCount, minimal: hunksMinimal };
  }
  if (json.revertCures !== undefined)
    yield { kind: "revert", cures: json.revertCures, ...(json.revertedAt && { at: json.revertedAt }) };
  if (json.machineCode?.length) yield { kind: "machine-code", kernels: json.machineCode };
}
