import { writeFile } from "node:fs/promises";
import { inspectPath, requestFrom } from "@cubisect/intake";
import { InputError, type Job } from "@cubisect/model";
import { matrixCsv, printable, terminalText } from "@cubisect/report";
import { hasColour } from "../colour.ts";
import { EXIT, exitCodeOf } from "../exit.ts";
import { withClientFiles } from "./client-files.ts";
import { withAbsolutePaths } from "./paths.ts";
import { showProgress } from "./progress.ts";

interface OutputOptions {
  server?: string;
  json?: boolean;
  csv?: string;
  failOnRegression?: boolean;
}

/** Takes a job from the command line to the printed answer. */
export async function runJob(
  repro: string | undefined,
  options: Record<string, unknown>,
  output: OutputOptions,
): Promise<void> {
  const { server, json, csv } = output;
  const inspection = await inspectPath(repro, options);
  const request = withAbsolutePaths(requestFrom(inspection, await withClientFiles(options, inspection)));
  // The CSV's path is checked first, so that a sweep of hours does not end on a mistyped path.
  if (csv) await save(csv, "", "a");
  for (const note of inspection.notes) console.error(printable(note));

  const interrupted = interruption();
  const display = showProgress(request, process.stderr);
  const job = await (server
    ? import("./remote.ts").then(({ runOnService }) => runOnService(server, request, display, interrupted))
    : import("./local.ts").then(({ runHere }) => runHere(request, display, interrupted))
  ).finally(display.close);

  process.exitCode = interrupted.aborted ? EXIT.interrupted : exitCodeOf(job, output.failOnRegression);
  if (json) console.log(JSON.stringify(job, null, 2));
  else if (job.verdict) console.log(terminalText(job, { colour: hasColour(process.stdout), repro }));
  if (job.state !== "done") console.error(`cubisect: ${printable(whyUnfinished(job))}`);
  if (csv && job.verdict?.matrix) await save(csv, matrixCsv(job.verdict.matrix, request.metric), "w");
}

function whyUnfinished({ id, state, error }: Job): string {
  if (state === "cancelled") return "Stopped. Its builds are cached, so the same job will not redo them.";
  return error ?? `Stopped following. The job ${id} goes on at the service.`;
}

/** The first signal stops the trials and cleans up. A second exits at once, which also ends the supervisors. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () =>
      controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort(),
    );
  }
  return controller.signal;
}

async function save(file: string, text: string, flag: string): Promise<void> {
  await writeFile(file, text, { flag }).catch((error: Error) => {
    throw new InputError(`--csv ${file} cannot be written (${error.message}).`);
  });
}
