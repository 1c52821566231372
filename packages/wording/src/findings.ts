/** The words for each kind of finding. */
import {
  type ChangeFinding,
  type Files,
  type FindingOf,
  findingOf,
  type Hunk,
  type MovedDependency,
  type MovedKernel,
  type StoredChange,
  shortName,
} from "@cubisect/model";
import type { Fact, Phrase, Span } from "./document.ts";
import { formatSeconds } from "./figures.ts";
import { machineCodeFact } from "./machine-code.ts";
import { causeLabel, plural } from "./phrases.ts";
import { candidate, code, firstOf, joined, kernelName, pair, text } from "./spans.ts";

export interface PullRequest {
  number: number;
  url: string;
}

const MAX_NAMES = 12;
const MAX_PLACES = 6;

/** What is known of one change, from the release down to the lines. */
export function factsOf(change: StoredChange, files: Files, pullRequest?: PullRequest): Fact[] {
  return [
    ...suspectsFacts(change),
    ...change.findings.flatMap((one) => findingFacts(one, change, files, pullRequest)),
  ];
}

function findingFacts(
  finding: ChangeFinding,
  change: StoredChange,
  files: Files,
  pullRequest?: PullRequest,
): Fact[] {
  const topic = finding.kind;
  switch (finding.kind) {
    case "drift":
      return [{ topic, label: "Drift", lines: [["no one candidate is the cause"]] }];
    case "kernels":
      return [
        { topic, label: "Kernels", lines: firstLines(finding.kernels.map(kernelLine)), isDetail: true },
      ];
    case "dependencies":
      return dependencyFacts(finding.dependencies, change);
    case "components":
      return [{ topic, label: "Component", lines: [joined(" + ", finding.components.map(code))] }];
    case "commit":
      return [commitFact(finding, pullRequest)];
    case "commit-suspects":
      return [{ topic, label: "Commit", lines: [oneOf(finding.hashes)] }];
    case "hunks":
      return [hunksFact(finding, findingOf(change, "revert"))];
    case "machine-code":
      return [machineCodeFact(finding.kernels, files)];
    // These are told in the summary, in the change's headline, or as part of another fact.
    case "time-limit":
    case "step":
    case "rate":
    case "several-suspects":
    case "revert":
      return [];
  }
}

function suspectsFacts(change: StoredChange): Fact[] {
  if (change.suspects.length < 2 || findingOf(change, "drift")) return [];
  const several = findingOf(change, "several-suspects");
  const remarks = several && [text(several.reason)];
  return [{ topic: "several-suspects", label: "Suspects", lines: [oneOf(change.suspects)], remarks }];
}

function oneOf(candidates: string[]): Phrase {
  return ["one of ", ...firstOf(MAX_NAMES, candidates.map(candidate))];
}

function firstLines(lines: Phrase[]): Phrase[] {
  const rest = lines.length - MAX_NAMES;
  return rest > 0 ? [...lines.slice(0, MAX_NAMES), [`and ${rest} more`]] : lines;
}

function kernelLine({ name, seconds, launches, registers, spillBytes: spills }: MovedKernel): Phrase {
  const figures = joined(", ", [
    seconds && `${formatSeconds(seconds.from)} → ${formatSeconds(seconds.to)}`,
    launches && launches.from !== launches.to && `${launches.from} → ${launches.to} launches`,
    registers && `${registers.from} → ${registers.to} registers`,
    spills && spills.from + spills.to > 0 && `${spills.from} → ${spills.to} bytes spilled`,
  ]);
  return [kernelName(name), ": ", ...figures];
}

function dependencyFacts(dependencies: MovedDependency[], { sides }: StoredChange): Fact[] {
  const version = (given: string | null) => (given === null ? "none" : code(given));
  const linesOf = (some: MovedDependency[]) =>
    firstLines(
      some.map(({ name, from, to, cause }) =>
        joined(" ", [code(name), pair(version(from), version(to)), causeLabel(cause)]),
      ),
    );
  const causes = linesOf(dependencies.filter(({ cause }) => cause));
  const others = linesOf(dependencies.filter(({ cause }) => !cause));
  const facts: Fact[] = [
    { topic: "dependencies", label: "Dependency", lines: causes },
    sides?.from.image === sides?.to.image
      ? { topic: "other-dependencies", label: "Also moved", lines: others, isDetail: true }
      : { topic: "other-dependencies", label: "Packages", lines: others },
  ];
  return facts.filter(({ lines }) => lines.length > 0);
}

function commitFact({ hash, info }: FindingOf<"commit">, pullRequest?: PullRequest): Fact {
  // GitHub, GitLab and Gitea all show a commit at this address. An address with a login in it is not passed on.
  const home = info && /^https?:\/\/[^@]+?(?=(\.git)?\/?$)/.exec(info.repo)?.[0];
  const name: Span = home
    ? { kind: "link", label: candidate(hash), url: `${home}/commit/${hash}` }
    : candidate(hash);
  const subject = info && text(pullRequest ? info.subject.replace(/ \(#\d+\)$/, "") : info.subject);
  const pull: Span[] = pullRequest
    ? [" (", { kind: "link", label: `#${pullRequest.number}`, url: pullRequest.url }, ")"]
    : [];
  return {
    topic: "commit",
    label: "Commit",
    lines: [[...joined(" ", [name, subject]), ...pull]],
    aside: info && joined(", ", [info.author, info.date.slice(0, 10)].map(text)),
  };
}

function hunksFact({ hunks, total, minimal }: FindingOf<"hunks">, revert?: FindingOf<"revert">): Fact {
  const them = hunks.length === 1 ? "it" : "them";
  return {
    topic: "hunks",
    label: "Lines",
    lines: [firstOf(MAX_PLACES, hunks.map(placeOf))],
    aside: [total === 1 ? "its only hunk" : `${hunks.length} of ${plural(total, "hunk")}`],
    remarks: [
      ...(minimal ? [] : ["Fewer may do: raise --drill-trials."]),
      ...(revert
        ? [
            `Reverting ${them} on ${revert.at ? `${shortName(revert.at)}, the newest commit where that could be judged,` : "the new end"} ${revert.cures ? "undoes" : "does not undo"} the change.`,
          ]
        : []),
    ],
    diff: hunks,
  };
}

function placeOf({ file, startLine, endLine }: Hunk): Span {
  return code(`${file}:${startLine}${endLine > startLine ? `-${endLine}` : ""}`);
}
