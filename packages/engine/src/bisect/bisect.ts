import { type JobRequest, type Observation, Stage } from "@cubisect/model";
import type { Answer } from "../failure/criterion.ts";
import type { Investigation } from "../investigation.ts";
import { type Findings, Ledger, type Question } from "./ledger.ts";
import { pursue } from "./pursue.ts";
import { verdictOf } from "./verdict.ts";

/** Finds where the behaviour changes along one axis. Both ends are tested, even for a known target. */
export async function bisect(investigation: Investigation, question: Question): Promise<Answer> {
  const ledger = await Ledger.open(investigation, question);
  let result = await pursue(ledger);
  const reference = !result.spent && tolerable(investigation.request, result.findings);
  if (reference) {
    ledger.adopt({ ...result.findings.target, reference });
    result = await pursue(ledger);
  }
  return { verdict: verdictOf(ledger, result), target: result.findings.target };
}

/**
 * Where nothing passes, the old end's own way of failing stands for a pass, if it plainly got past the hunted
 * failure: to a later stage, or to the end of a run whose output is all that counts.
 */
function tolerable(request: JobRequest, { target, entries, evidence }: Findings): Observation | undefined {
  const old = entries.get(evidence.oldEnd ?? -1)?.[0]?.trial;
  const hasPassed = [...evidence.tallies.values()].some(({ passes }) => passes > 0);
  if (hasPassed || target.reference || !target.example || old?.outcome !== "other-failure") return undefined;
  const { stage, ending } = old.observation;
  const further = Stage.options.indexOf(stage) - Stage.options.indexOf(target.example.stage);
  const ranOut = request.match !== undefined && stage === "run" && ending.kind === "exited";
  return further > 0 || ranOut ? old.observation : undefined;
}
