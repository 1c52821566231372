import { type Axis, type ChangeFinding, type Conclusion, findingOf, type Plan } from "@cubisect/model";
import { summaryWithCause } from "@cubisect/wording";
import type { Target } from "../failure/criterion.ts";
import type { Investigation } from "../investigation.ts";
import { examineCommit } from "./commit.ts";
import { findComponents } from "./component.ts";
import { type DrillContext, type DrillResults, type Note, note } from "./context.ts";
import { movedDependencies } from "./dependencies.ts";
import { diagnose } from "./diagnosis.ts";
import { compareImages, isBetweenImages } from "./image.ts";
import { compareMachineCode } from "./machine-code.ts";
import { examineLockedRelease, examineRelease } from "./release.ts";

const MAX_CHANGES = 8;

/**
 * Adds a diagnosis to a search's verdict, and follows each change down to its cause. It yields the whole verdict
 * whenever more is known. A level that throws becomes a note, and what was found before it is kept.
 */
export async function* drill(
  investigation: Investigation,
  plan: Plan,
  { verdict: searched, target }: { verdict: Conclusion; target?: Target },
): AsyncGenerator<Conclusion> {
  const { request } = investigation;
  if (request.kind === "reduce") return;
  let verdict = searched;
  const summarized = () => ({ ...verdict, summary: summaryWithCause(verdict) });
  const noteOnError = (error: unknown) => {
    investigation.throwIfCancelled();
    return `The drill-down stopped early: ${error instanceof Error ? error.message : error}`;
  };

  if (verdict.failure && !request.metric) {
    const found = await diagnose(investigation, verdict).catch((error) => ({ notes: [noteOnError(error)] }));
    verdict = { ...verdict, ...found, notes: [...verdict.notes, ...found.notes] };
    yield summarized();
  }

  const [axis] = plan.axes;
  if (!axis) return;
  const findCause = (context: DrillContext) =>
    examine(context, axis, context.change === searched.changes.at(-1));
  for (const level of request.kind === "bisect" ? [findCause, compareMachineCode] : [findCause]) {
    for (const [index, change] of searched.changes.slice(0, MAX_CHANGES).entries()) {
      if (findingOf(change, "drift")) continue;
      try {
        for await (const result of level({
          investigation,
          change,
          target: request.metric ? undefined : target,
        })) {
          verdict = withResult(verdict, index, result);
          yield summarized();
        }
      } catch (error) {
        verdict = withResult(verdict, index, note(noteOnError(error)));
        yield summarized();
      }
    }
  }
}

/** Picks the levels that lie below the axis. `--no-drill` leaves out those that cost trials. */
async function* examine(context: DrillContext, axis: Axis, isLastChange: boolean): DrillResults {
  const { request } = context.investigation;
  if (isBetweenImages(context)) return yield* compareImages(context);
  if (request.kind !== "bisect") return;
  if (axis.kind === "toolkit") {
    if (request.drill) yield* findComponents(context);
    return;
  }
  if (axis.kind === "lockfiles") {
    if (request.drill) yield* examineLockedRelease(context);
    return;
  }
  const dependencies = movedDependencies(context, axis.name);
  if (dependencies.length > 0) yield { kind: "dependencies", dependencies };
  if (axis.kind === "package") {
    if (request.drill) yield* examineRelease(context, axis.name, dependencies);
  } else if (context.change.suspects.length === 1) {
    yield* examineCommit(context, isLastChange ? axis : undefined);
  }
}

function withResult(verdict: Conclusion, changeIndex: number, result: ChangeFinding | Note): Conclusion {
  if (result.kind === "note") return { ...verdict, notes: [...verdict.notes, result.text] };
  const changes = verdict.changes.map((change, index) =>
    index === changeIndex ? { ...change, findings: [...change.findings, result] } : change,
  );
  return { ...verdict, changes };
}
