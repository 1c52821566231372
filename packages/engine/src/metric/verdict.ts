import { type Conclusion, shortName } from "@cubisect/model";
import { beyond, counted, formatPercent, listed, metricSummary, named, sentence } from "@cubisect/wording";
import { overallKind } from "../driver/changes.ts";
import type { SearchRange } from "../driver/range.ts";
import { inconclusive } from "../wording.ts";
import { changeOf, groupsOf } from "./changes.ts";
import { otherMovedMetrics } from "./others.ts";
import type { MetricState } from "./question.ts";
import { metricOf } from "./reading.ts";
import type { Sampler } from "./sampler.ts";

/** A step that was not confirmed before the samples ran out is never named as a change. */
export function verdictOf(range: SearchRange, sampler: Sampler, state: MetricState): Conclusion {
  const { axis } = range;
  const { request } = range.investigation;
  const metric = metricOf(request).name;
  const { path, measured, steps, ruledOut } = state;
  const stopped = sampler.stopped ?? "the sweep's samples ran out";
  const changes = steps.filter(({ settled }) => settled).map((step) => changeOf(range, sampler, step));
  const open = steps.filter(({ settled }) => !settled).map((step) => range.locate(groupsOf(range, step)));
  const doubts = open.map(
    ({ from, to }) =>
      `${metric} seems to change between ${shortName(from)} and ${shortName(to)}, but ${stopped} before that was settled.`,
  );
  const notes = [...endNotes(range, sampler, state), ...range.skippedNotes()];

  if (changes.length > 0) {
    const summary = metricSummary(metric, axis, changes);
    return { kind: overallKind(changes), summary, changes, notes: [...doubts, ...notes] };
  }
  const [doubt, ...others] = doubts;
  if (doubt) {
    const [narrowed] = open.map(({ from, to, suspects }) => ({ from, to, candidates: suspects.length }));
    return { ...inconclusive(doubt), narrowed, notes: [...others, ...notes] };
  }

  const [first, last] = [measured[0], measured.at(-1)];
  const hasValue = measured.some((at) => sampler.trialsOf(at).some(({ outcome }) => outcome === "pass"));
  if (ruledOut === undefined || !hasValue || first === undefined || last === undefined) {
    return inconclusive(whyUnmeasured(range, sampler, state));
  }
  const span = `${named(axis, range.idOf(first))} to ${shortName(range.idOf(last))}`;
  const gaps = beyond(first !== path[0], last !== path.at(-1));
  const moved = otherMovedMetrics(request, sampler.trialsOf(first), sampler.trialsOf(last));
  const but = moved.length > 0 ? `. But ${listed(moved.map(({ name }) => name))} did change` : "";
  const summary = sentence(
    `${metric} does not change from ${span}${gaps}: a step of ${formatPercent(ruledOut)} or more would have shown${but}`,
  );
  notes.unshift(...moved.map(({ name, how }) => `${name} went ${how}. To find where, use --metric ${name}.`));
  if (sampler.stopped && ruledOut > request.minChange) {
    notes.unshift(`A step of ${formatPercent(request.minChange)} was not ruled out, because ${stopped}.`);
  }
  return { kind: "no-change", summary, changes, ruledOut, notes };
}

function whyUnmeasured(range: SearchRange, sampler: Sampler, { path, measured, ruledOut }: MetricState) {
  const { axis, investigation } = range;
  const { timeout, buildTimeout } = investigation.request;
  const { name, stage } = metricOf(investigation.request);
  if (ruledOut !== undefined) {
    return stage === "build"
      ? `Every build went over the limit of ${buildTimeout} s. Raise --build-timeout`
      : `Every run went over the limit of ${timeout} s. Raise --timeout`;
  }
  if (sampler.stopped) return `Too little was measured before ${sampler.stopped}`;
  const givenUp = path.flatMap((at) => sampler.givenUp(at) ?? []);
  const example = givenUp.findLast(({ observation }) => !observation.obstacle) ?? givenUp.at(-1);
  const how = measured.length === 0 ? "could not be measured" : `was measured for only ${counted(axis, 1)}`;
  return `${name} ${how}${example ? `. With ${named(axis, example.candidate)}: ${example.reason}` : ""}`;
}

function endNotes(range: SearchRange, sampler: Sampler, { path, measured }: MetricState): string[] {
  return (["starts", "ends"] as const).flatMap((verb) => {
    const [end, substitute] = [path, measured].map((positions) => positions.at(verb === "starts" ? 0 : -1));
    const trial = end !== undefined && sampler.givenUp(end);
    if (!trial || substitute === undefined) return [];
    const instead = shortName(range.idOf(substitute));
    return sentence(
      `The range ${verb} at ${instead}, as ${shortName(range.idOf(end))} gives no value: ${trial.reason}`,
    );
  });
}
