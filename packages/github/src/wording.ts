import { asAnswered, attachedFile, hasEnded, type ServiceJob } from "@cubisect/model";
import { commandLine, type MarkdownLinks, markdown, markdownOf } from "@cubisect/report";
import { optionList } from "./command.ts";
import { CONFIG_PATH } from "./config.ts";

const { code, fenced, folded, link, plain } = markdown;

const MAX_SHOWN_FILES = 3;

export const NOT_ALLOWED = "Only people with write access to this repository can start or cancel a job.";
export const NOTHING_TO_CANCEL = "No job of this thread is queued or running.";

export function refusalText(reason: string): string {
  return `**Nothing was started.** ${plain(reason, 2000)}\n\nAsk again in a new comment. \`/cubisect help\` lists the options.`;
}

export function helpText(): string {
  return [
    "cubisect runs the reproducer in this thread, and finds the release, commit and lines that changed its behaviour.",
    markdown.table([
      ["Command", "What it does"],
      ["`/cubisect`", "Bisects between the versions that the thread names; on a pull request, base and head"],
      ["`/cubisect --toolkit 12.4..13.0`", "The same, with options that win over what the thread says"],
      ["`/cubisect --commits v1.4..main --test NAME`", "Bisects one of this repository's own tests"],
      ["`/cubisect sweep …`, `/cubisect run …`", "Tests every candidate, or just one"],
      ["`/cubisect compare`", "Times a pull request against its merge base, on every benchmark"],
      ["`/cubisect reduce --toolkit A,B`", "Shrinks the reproducer, while it still tells the two apart"],
      ["`/cubisect cancel`", "Stops this thread's jobs"],
    ]),
    `A command starts a line, and needs write access. Defaults come from \`${CONFIG_PATH}\`.`,
    folded("Options", fenced(optionList(), "", 10_000)),
  ].join("\n\n");
}

/** A job's comment, from the queue to the verdict. `notes` are on how the thread was read. */
export function jobText(job: ServiceJob, notes: string[], links: MarkdownLinks): string {
  const patches = job.request.patch.map(
    (name) => [name, new TextDecoder().decode(attachedFile(job.request, name))] as const,
  );
  const files = [...Object.entries(job.request.files), ...patches].slice(0, MAX_SHOWN_FILES);
  const what = [
    fenced(commandLine(asAnswered(job).request), "sh", 800),
    notes
      .slice(0, 5)
      .map((note) => `- ${plain(note, 200)}`)
      .join("\n"),
    ...files.map(([name, text]) => `${code(name, 100)}\n\n${fenced(text, "", 800)}`),
  ];
  const ended = hasEnded(job.state);
  const follow = links.url && link("Follow it on the dashboard", links.url);
  return [
    ...(ended ? [markdownOf(job, links)] : [progressOf(job), follow]),
    folded(ended ? "What was run" : "What is being run", what.filter(Boolean).join("\n\n")),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function progressOf({ state, queuePosition, waiting, trials, verdict, searches }: ServiceJob): string {
  const latest = trials.at(-1)?.level;
  const search = searches.find(({ level }) => level === latest);
  return [
    state === "queued"
      ? `**Queued**${queuePosition ? `, at position ${queuePosition}` : ""}.`
      : "**Running.**",
    trials.length > 0 && `${trials.length} ${trials.length === 1 ? "trial" : "trials"} done.`,
    search && `Searching ${search.total} candidates (${plain(search.axis, 60)}).`,
    waiting && plain(waiting),
    verdict && `\n\nSo far: ${plain(verdict.summary)}`,
  ]
    .filter(Boolean)
    .join(" ");
}
