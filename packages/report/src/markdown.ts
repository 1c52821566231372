import { asAnswered, type Job, shortName } from "@cubisect/model";
import {
  type ChangeSection,
  headlineOf,
  matrixOf,
  type PullRequest,
  presentVerdict,
  type VerdictDocument,
} from "@cubisect/wording";
import { codeBlocks, factList, machineCodeSections } from "./markdown-facts.ts";
import { comparisonTables, matrixTable, trialTables } from "./markdown-tables.ts";
import { code, folded, link, plain } from "./markdown-text.ts";

export * as markdown from "./markdown-text.ts";

export interface MarkdownLinks {
  /** The job's page on the dashboard. */
  url?: string;
  /** The pull request of the first change's commit. */
  pullRequest?: PullRequest;
}

/** A GitHub comment holds 65,536 characters, and the bot adds some of its own. */
const MAX_LENGTH = 50_000;
const MAX_LATER_NAMED = 4;
const MAX_LATER_SHOWN = 10;

/** A job in GitHub's Markdown: the answer in under ten lines, then as much of the evidence as fits. */
export function markdownOf(given: Job, { url, pullRequest }: MarkdownLinks = {}): string {
  const job = asAnswered(given);
  const { verdict, request } = job;
  const document = verdict && presentVerdict(verdict, request, pullRequest);
  const matrix = matrixOf(job);
  const evidence = [
    ...(document ? evidenceOf(document) : []),
    ...(matrix ? [folded("Every environment", matrixTable(matrix, request.metric))] : trialTables(job)),
    // These are long, so they come last and take only the room that is left.
    ...(document?.changes ?? []).flatMap(({ facts }, index, { length }) =>
      machineCodeSections(facts, length > 1 ? `The machine code of change ${index + 1}` : "The machine code"),
    ),
  ];
  let text = paragraphs([headingOf(job, document), document && answerOf(job, document)]);
  for (const section of evidence) {
    const longer = paragraphs([text, section]);
    if (longer.length <= MAX_LENGTH) text = longer;
  }
  return paragraphs([text, url && link("Every trial, on the dashboard", url)]);
}

function headingOf({ state, error }: Job, document: VerdictDocument | null): string {
  if (state === "done" && document) return `**${document.title}.** ${plain(document.summary)}`;
  const soFar = document ? ` So far: ${plain(document.summary)}` : "";
  if (state === "failed") return `**The job failed.**${error ? ` ${plain(error)}` : ""}${soFar}`;
  if (state === "cancelled") return `**Cancelled.**${soFar}`;
  return `**${state === "queued" ? "Queued" : "Running"}.**${soFar}`;
}

function answerOf(
  { verdict }: Job,
  { title, changes: [first], facts, notes: [note] }: VerdictDocument,
): string {
  const later =
    verdict?.changes.slice(1).map(({ kind, from, to, suspects }) => {
      const [old, newer] = [from, to].map((side) => code(shortName(side), 60));
      return suspects.length > 1 ? `a ${kind} between ${old} and ${newer}` : `a ${kind} at ${newer}`;
    }) ?? [];
  const more = later.length > MAX_LATER_NAMED ? ", and more" : "";
  const list = [
    first && factList([headline(first, first.title === title ? "Between" : first.title)]),
    factList([...(first?.facts ?? []), ...facts].filter(({ isDetail }) => !isDetail)),
    later.length > 0 && `- **Then:** ${later.slice(0, MAX_LATER_NAMED).join(", ")}${more}`,
  ];
  return paragraphs([list.filter(Boolean).join("\n"), note && `> ${plain(note)}`]);
}

function evidenceOf({ changes, comparisons, facts, notes }: VerdictDocument): string[] {
  const [first, ...later] = changes;
  const shownFacts = [...(first?.facts ?? []), ...facts];
  const details = shownFacts.filter(({ isDetail }) => isDetail);
  const moreNotes = notes.slice(1).map((note) => `- ${plain(note)}`);
  return [
    ...comparisonTables(comparisons),
    ...codeBlocks(shownFacts),
    ...(details.length > 0 ? [folded("What moved", factList(details))] : []),
    ...later
      .slice(0, MAX_LATER_SHOWN)
      .map((change, index) =>
        folded(
          `Change ${index + 2} of ${changes.length}: a ${change.kind}`,
          paragraphs([
            factList([headline(change, change.title), ...change.facts]),
            ...codeBlocks(change.facts),
          ]),
        ),
      ),
    ...(moreNotes.length > 0 ? [folded("More notes", moreNotes.join("\n"))] : []),
  ];
}

function headline(change: ChangeSection, label: string) {
  return { label, lines: [headlineOf(change)] };
}

function paragraphs(sections: (string | null | undefined)[]): string {
  return sections.filter(Boolean).join("\n\n");
}
