import { InputError, type Job, shortName } from "@cubisect/model";
import { columns, paintFor, plural, printable, stripLines } from "@cubisect/report";
import { hasColour } from "../colour.ts";
import { checkOutput, type OutputOptions, printJob, wayOn } from "../job/output.ts";
import { jobSource } from "./choose-source.ts";
import type { ListedJob } from "./source.ts";

const CELL_LENGTH = 40;

export async function list(options: OutputOptions & { limit: number }): Promise<void> {
  const { limit, json } = options;
  if (!Number.isInteger(limit) || limit < 1) throw new InputError("--limit must be a whole number, from 1.");
  const items = await jobSource(options).list(limit);
  if (json) return console.log(JSON.stringify({ items }, null, 2));
  if (items.length === 0) return console.log("There are no jobs yet.");
  const heading = ["Job", "Started", "Kind", "Test", "Versions", "Trials", "Result"];
  const { dim } = paintFor(hasColour(process.stdout));
  console.log(columns([heading.map(dim), ...items.map(rowOf)]).join("\n"));
}

export async function show(id: string, options: OutputOptions): Promise<void> {
  const job = await jobSource(options).read(id);
  if (options.csv && !job.verdict?.matrix)
    throw new InputError(`Job ${job.id} has no table for --csv. Only a sweep's verdict has one.`);
  if (options.out && !job.verdict?.reduced)
    throw new InputError(`Job ${job.id} has no reduced reproducer for --out. \`cubisect reduce\` makes one.`);
  await checkOutput(options);
  await printWithState(job, options);
}

export async function cancel(id: string, options: OutputOptions): Promise<void> {
  const job = await jobSource(options).cancel(id);
  if (job.state !== "cancelled") console.error(`Job ${job.id} had ended already.`);
  await printWithState(job, options);
}

async function printWithState(job: Job, options: OutputOptions): Promise<void> {
  await printJob(job, options);
  if (options.json || options.markdown) return;
  const { id, state, error, verdict, trials } = job;
  const standing = {
    queued: "is queued, with",
    running: "is running, with",
    failed: "failed after",
    cancelled: "was cancelled after",
  };
  const sentences = [
    state !== "done" && `Job ${id} ${standing[state]} ${plural(trials.length, "trial")}.`,
    error,
    wayOn(job, options),
  ].filter(Boolean);
  if (sentences.length === 0) return;
  const strip = verdict ? [] : stripLines(job, paintFor(hasColour(process.stdout)));
  console.log(
    [...strip, ...(verdict || strip.length > 0 ? [""] : []), printable(sentences.join(" "))].join("\n"),
  );
}

function rowOf({
  id,
  createdAt,
  kind,
  title,
  axis,
  trialCount,
  state,
  verdict,
  culprit,
}: ListedJob): string[] {
  const result =
    state === "done" && verdict ? `${verdict.kind}${culprit ? ` at ${shortName(culprit)}` : ""}` : state;
  // Swedish writes a date as ISO 8601 does, and this is in the user's time zone.
  const started = new Date(createdAt).toLocaleString("sv").slice(0, -3);
  return [id, started, kind, title, axis, String(trialCount), result].map((text) => {
    const cell = printable(text.replace(/\s+/g, " "));
    return cell.length > CELL_LENGTH ? `${cell.slice(0, CELL_LENGTH - 1)}…` : cell;
  });
}
