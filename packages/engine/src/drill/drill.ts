import type { Axis, Plan, Verdict } from "@cubisect/model";
import type { Answer } from "../failure/criterion.ts";
import type { Investigation } from "../investigation.ts";
import { examineCommit, findCommit } from "./commit.ts";
import { findComponent } from "./component.ts";
import { movedDependencies } from "./dependencies.ts";
import { diagnose } from "./diagnosis.ts";
import { isSided, type Lead } from "./lead.ts";
import { summaryOf } from "./summary.ts";

const MAX_CHANGES = 8;

/** Adds the diagnosis to an answer, and follows each change down. A level that fails leaves those above it. */
export async function drill(
  investigation: Investigation,
  plan: Plan,
  { verdict: first, target }: Answer,
  signal?: AbortSignal,
): Promise<Verdict> {
  const { request } = investigation;
  let verdict = first;
  const current = () => ({ ...verdict, summary: summaryOf(verdict) });
  const amend = (facts: Partial<Verdict>) => {
    verdict = { ...verdict, ...facts };
    investigation.report({ type: "verdict", verdict: current() });
  };
  const note = (...sentences: string[]) => amend({ notes: [...verdict.notes, ...sentences] });
  const attempt = (level: Promise<void>) =>
    level.catch((error: Error) => {
      signal?.throwIfAborted();
      note(`The drill-down stopped early: ${error.message}`);
    });

  if (verdict.failure && !request.metric) {
    const diagnosing = diagnose(investigation, verdict);
    await attempt(
      diagnosing.then(({ diagnosis, notes }) => amend({ diagnosis, notes: [...verdict.notes, ...notes] })),
    );
  }
  const [axis] = request.kind === "bisect" ? plan.axes : [];
  for (const [at, change] of first.changes.slice(0, MAX_CHANGES).entries()) {
    if (!axis || !isSided(change) || change.drift) continue;
    const found: Lead["found"] = (facts) =>
      amend({
        changes: verdict.changes.map((known, other) => (other === at ? { ...known, ...facts } : known)),
      });
    const lead = { investigation, change, target: request.metric ? undefined : target, found, note };
    await attempt(follow(lead, axis, at === first.changes.length - 1));
  }
  return current();
}

async function follow(lead: Lead, axis: Axis, isLast: boolean): Promise<void> {
  const { drill: goesOn } = lead.investigation.request;
  if (axis.kind === "toolkit") return goesOn ? findComponent(lead) : undefined;

  const dependencies = movedDependencies(lead, axis.name);
  if (dependencies.length > 0) lead.found({ dependencies });
  if (axis.kind === "package") {
    if (goesOn) await findCommit(lead, axis.name, dependencies);
  } else if (lead.change.suspects.length === 1) {
    await examineCommit(lead, isLast ? axis.candidates.at(-1)?.id : undefined);
  }
}
