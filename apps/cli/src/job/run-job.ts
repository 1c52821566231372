import { inspectPath, requestFrom } from "@cubisect/intake";
import { printable } from "@cubisect/report";
import { withClientFiles } from "./client-files.ts";
import { interruption } from "./interruption.ts";
import { checkOutput, finishWith, type OutputOptions } from "./output.ts";
import { withAbsolutePaths } from "./paths.ts";
import { showProgress } from "./progress.ts";

/** Takes a job from the command line to the printed answer. */
export async function runJob(
  repro: string | undefined,
  options: Record<string, unknown>,
  output: OutputOptions,
): Promise<void> {
  const { server } = output;
  const inspection = await inspectPath(repro, options);
  const request = withAbsolutePaths(requestFrom(inspection, await withClientFiles(options, inspection)));
  await checkOutput(output);
  for (const note of inspection.notes) console.error(printable(note));

  const interrupted = interruption();
  const display = showProgress(request, process.stderr);
  const job = await (server
    ? import("./remote.ts").then(({ runOnService }) => runOnService(server, request, display, interrupted))
    : import("./local.ts").then(({ runHere }) => runHere(request, display, interrupted))
  ).finally(display.close);
  await finishWith(job, interrupted, output, repro);
}
