import { cpus, machine } from "node:os";
import { investigate } from "@cubisect/engine";
import { openWorkshop, settingsFrom, type Workshop } from "@cubisect/lab";
import { InputError, type Job, type JobRequest, type Reading, runsProgram } from "@cubisect/model";
import { keepHeapSmall } from "../heap.ts";
import { Attempt } from "../stored/attempt.ts";
import { planFor } from "../stored/format.ts";
import type { StoredJob } from "../stored/stored-job.ts";
import type { Display } from "./progress.ts";

/** A stored job that is to go on, as it was read. */
export interface Resumed {
  stored: StoredJob;
  last: ReturnType<StoredJob["attempt"]>;
  trials: Job["trials"];
}

/** Runs a job in this process, and keeps it in CUBISECT_HOME. */
export async function runHere(
  request: JobRequest,
  display: Display,
  interrupted: AbortSignal,
  resumed?: Resumed,
): Promise<Job> {
  keepHeapSmall();
  const settings = settingsFrom(process.env);
  const workshop = await openWorkshop(settings);
  try {
    const start = { request, hardware: hardwareOf(request, workshop), warn: display.say };
    if (resumed) requireSameHardware(resumed, start.hardware);
    const attempt = resumed
      ? Attempt.after(resumed.stored, resumed.last, start)
      : Attempt.first(settings.home, start);
    const signal = AbortSignal.any([interrupted, attempt.cancelled]);
    const ended = (ending: Ending): Job => {
      const { id, createdAt } = attempt.header;
      const finishedAt = new Date().toISOString();
      const job = {
        id,
        kind: request.kind,
        ...display.known(),
        error: null,
        request,
        createdAt,
        finishedAt,
        ...ending,
      };
      attempt.end(job);
      return job;
    };
    return await search(request, workshop, { attempt, display, signal, resumed }).then(ended, (error) => {
      if (signal.aborted) return ended({ state: "cancelled" });
      const isRefused = error instanceof InputError;
      if (isRefused && display.known().trials.length === (resumed?.trials.length ?? 0)) {
        attempt.discard();
        throw error;
      }
      const job = ended({ state: "failed", error: error instanceof Error ? error.message : String(error) });
      if (isRefused || process.env.CUBISECT_DEBUG) throw error;
      return job;
    });
  } finally {
    await workshop.close();
  }
}

type Ending = Pick<Job, "state"> & Partial<Job>;

async function search(
  request: JobRequest,
  workshop: Workshop,
  {
    attempt,
    display,
    signal,
    resumed,
  }: { attempt: Attempt; display: Display; signal: AbortSignal; resumed?: Resumed },
): Promise<Ending> {
  const lab = workshop.lab(request);
  const kept = resumed?.stored.plans() ?? { plans: [] };
  const plan = async (reading?: Reading) => {
    const isFirst = kept.plans.length === 0;
    if (isFirst || kept.workTree) kept.workTree = await lab.workTree(kept.workTree);
    const earlier = planFor(kept, reading);
    if (earlier) return earlier;
    const planned = await lab.plan(reading);
    kept.plans.push({ reading, plan: planned });
    attempt.keepPlans(kept);
    if (isFirst) display.say(`This is job ${attempt.header.id}.`);
    return planned;
  };
  try {
    const found = await investigate(
      request,
      { ...lab, plan },
      {
        earlier: resumed?.trials,
        signal,
        report(progress) {
          attempt.report(progress);
          display.report(progress);
        },
      },
    );
    return { state: "done", ...found };
  } finally {
    await lab.close();
  }
}

/** The GPUs matter to a job that runs anything, or builds for them. The processor matters to one that measures. */
function hardwareOf(request: JobRequest, workshop: Workshop): string {
  const gpus = new Set(workshop.gpus().map(({ model, driver }) => `${model} with driver ${driver}`));
  const processor = (request.metric && cpus()[0]?.model) || machine();
  if (!runsProgram(request) && request.arch) return processor;
  return `${processor} and ${[...gpus].sort().join(", ") || "no GPU"}`;
}

/** A difference between two machines would be blamed on a version. */
function requireSameHardware({ stored, last, trials }: Resumed, hardware: string): void {
  if (trials.length === 0 || last.hardware === hardware) return;
  throw new InputError(
    `Job ${stored.header.id} made its trials on ${last.hardware}, and this machine has ${hardware}. ` +
      "Resume it on such a machine, or start it again.",
  );
}
