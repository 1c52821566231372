import { runsProgram, type Selection, shortName } from "@cubisect/model";
import { failing, sentence } from "@cubisect/wording";
import { type Answer, criterionFor, failureOf, learn } from "./failure/criterion.ts";
import type { Investigation } from "./investigation.ts";
import { experimentFor } from "./order.ts";
import { refuseBadCommands } from "./project-checks.ts";
import { inconclusive } from "./wording.ts";

/** Makes one trial. There is no target failure, so any failure counts. */
export async function runOnce(investigation: Investigation, selection: Selection): Promise<Answer> {
  const { request } = investigation;
  const pinned =
    selection.commit ?? Object.values(selection.packages ?? {})[0] ?? selection.toolkit ?? selection.image;
  const tested = await investigation.test(
    experimentFor(request, { level: "axis", candidate: pinned ?? "default", selection }),
    criterionFor(request),
  );
  if (!tested) return { verdict: inconclusive(`The trial did not end within ${investigation.spent}`) };

  refuseBadCommands(request, undefined, [tested.trial]);
  const { outcome, reason, observation } = tested.trial;
  const where = pinned ? ` with ${shortName(pinned)}` : "";
  if (outcome === "untestable") return { verdict: inconclusive(`It cannot be tested${where}: ${reason}`) };
  if (outcome === "pass") {
    const summary = sentence(`It ${runsProgram(request) ? "passed one run" : "builds"}${where}`);
    return { verdict: { kind: "never-fails", summary, changes: [], notes: [] } };
  }
  const target = learn(request, observation);
  const failure = failureOf(target);
  const summary = sentence(`It ${failing(failure)}${where}: ${reason}`);
  const rate = { failures: 1, runs: 1 };
  return { verdict: { kind: "always-fails", summary, changes: [], failure, rate, notes: [] }, target };
}
