import { writeFile } from "node:fs/promises";
import { hasEnded, InputError, type Job } from "@cubisect/model";
import { markdownOf, matrixCsv, printable, terminalText } from "@cubisect/report";
import { Client } from "../client.ts";
import { hasColour } from "../colour.ts";
import { EXIT, exitCodeOf } from "../exit.ts";
import { prepareOutFolder, saveReduced } from "./out-folder.ts";

export interface OutputOptions {
  server?: string;
  json?: boolean;
  markdown?: boolean;
  csv?: string;
  out?: string;
  failOnRegression?: boolean;
}

/** Paths are checked first, so that a job of hours does not end on a mistyped path. */
export async function checkOutput({ csv, out }: OutputOptions): Promise<void> {
  if (csv) await save(csv, "", "a");
  if (out) await prepareOutFolder(out);
}

/** Prints a job in the form that was asked for. `repro` is the reproducer, as the user named it. */
export async function printJob(job: Job, output: OutputOptions, repro?: string): Promise<void> {
  const { server, json, markdown, csv, out } = output;
  const url = server && new Client(server).address(`/jobs/${job.id}`);
  if (json) console.log(JSON.stringify(job, null, 2));
  else if (markdown) console.log(printable(markdownOf(job, { url })));
  else if (job.verdict) console.log(terminalText(job, { colour: hasColour(process.stdout), repro }));
  if (out && job.verdict?.reduced) await saveReduced(out, job.verdict.reduced);
  if (csv && job.verdict?.matrix) await save(csv, matrixCsv(job.verdict.matrix, job.request.metric), "w");
}

/** Prints a job that this command has run or followed, says how to go on with it, and sets the exit status. */
export async function finishWith(
  job: Job,
  interrupted: AbortSignal,
  output: OutputOptions,
  repro?: string,
): Promise<void> {
  process.exitCode = interrupted.aborted ? EXIT.interrupted : exitCodeOf(job, output.failOnRegression);
  await printJob(job, output, repro);
  const advice = wayOn(job, output);
  if (job.state === "done") return advice ? console.error(advice) : undefined;
  const why =
    job.error ??
    (hasEnded(job.state) ? "Stopped." : `Stopped following. The job ${job.id} goes on at the service.`);
  console.error(`cubisect: ${printable([why, advice].filter(Boolean).join(" "))}`);
}

/** What `resume` would do for a job, if anything. */
export function wayOn(
  { id, state, request, verdict, trials }: Job,
  { server }: OutputOptions,
): string | undefined {
  const isUnfinishedReduction = state === "done" && verdict?.reduced?.minimal === false;
  const budget =
    isUnfinishedReduction && request.maxTime === undefined ? ` --max-trials ${2 * request.maxTrials}` : "";
  const resume = `\`cubisect resume ${id}${budget}${server ? ` --server ${server}` : ""}\``;
  if (!hasEnded(state)) return server && `${resume} follows it.`;
  const isCutShort = trials.length >= request.maxTrials || request.maxTime !== undefined;
  if (state === "done" && !isUnfinishedReduction && !(isCutShort && verdict?.kind === "inconclusive"))
    return undefined;
  return `${resume} goes on from there.`;
}

async function save(file: string, text: string, flag: string): Promise<void> {
  await writeFile(file, text, { flag }).catch((error: Error) => {
    throw new InputError(`--csv ${file} cannot be written (${error.message}).`);
  });
}
