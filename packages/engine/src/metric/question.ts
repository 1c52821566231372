import { required } from "@cubisect/model";
import {
  assess,
  candidatesBetween,
  isMergeInto,
  mainPath,
  mergedBranches,
  type Step,
} from "@cubisect/search";
import { sum } from "d3-array";
import type { SearchRange } from "../driver/range.ts";
import type { Progress, Question } from "../driver/search.ts";
import type { Chance } from "../driver/view.ts";
import type { Tested } from "../investigation.ts";
import type { Subject } from "../order.ts";
import { metricOf, precisionOf } from "./reading.ts";
import type { Sampler } from "./sampler.ts";

/** A step whose `from` and `to` are the positions that were sampled, and whose chances are those of groups. */
export type RangeStep = Omit<Step, "chances"> & { chances: Chance[] };

/** What the samples show along one path. Neighbours on different branches differ by both, so they form no series. */
export interface MetricState {
  /** The positions that stand for the groups on the path, old to new. */
  path: number[];
  /** Those of them that gave values. */
  measured: number[];
  steps: RangeStep[];
  /** The positions to sample in the next round. */
  next: number[];
  /** A step of this share would have shown. */
  ruledOut?: number;
}

/** Testing more candidates of one gap at once would save few rounds, and cost many runs. */
const MOST_PROBES = 3;

/** The runs of a merge that it takes to blame it, where its branch moves the metric the same way but less. */
const MERGE_RUNS = 12;

/** Asks where a metric steps. It samples in rounds, so that a drifting machine affects all candidates alike. */
export class MetricQuestion implements Question<Progress> {
  /** The commits on the two sides of each step so far, which are measured as themselves. */
  readonly #sides = new Set<number>();

  constructor(
    private readonly range: SearchRange,
    private readonly sampler: Sampler,
    /** A sweep limits its samples, and reports no picture of the search. */
    private readonly sweep?: { mostSamples: number },
  ) {}

  subjectAt(position: number): Subject {
    return this.sampler.subjectAt(position);
  }

  record(position: number, tested: Tested): void {
    this.sampler.record(position, tested);
  }

  next(): Progress {
    const { range, sampler } = this;
    const round = sampler.next();
    if (round.wanted.length > 0) return round;
    // The ends go first, because their footprints tell which commits can be skipped.
    const endsFirst = range.grouping.isEnabled && range.entries.length === 0;
    const { next, steps } = endsFirst ? { next: this.#ends(), steps: [] } : this.state();
    if (!sampler.stopped) sampler.startRound(next);
    return { ...sampler.next(), chances: this.sweep ? undefined : steps.flatMap(({ chances }) => chances) };
  }

  state(): MetricState {
    const { range } = this;
    const { groups } = range;
    const [oldEnd, newEnd] = this.#ends();
    const isInEnd = (at: number) => [oldEnd, newEnd].some((end) => groups.of(end) === groups.of(at));
    const members = this.#membersOf(mainPath(groups.history, groups.of(oldEnd), groups.of(newEnd)));
    const inner = members.filter(
      (at) => at !== oldEnd && at !== newEnd && (this.#sides.has(at) || !isInEnd(at)),
    );
    const main = this.#assess([...new Set([oldEnd, ...inner, newEnd])]);
    const state = this.#intoMerges(main);
    if (groups.history.size === range.axis.candidates.length) return state;

    // If members of one group differ, the metric depends on something that their footprints leave out.
    const isRefuted = state.steps.some(({ from, to }) => groups.of(from) === groups.of(to));
    const changes = state.steps
      .filter(({ settled, drift }) => settled && !drift)
      .map((step) => {
        const [from, to] = [groups.of(step.from), groups.of(step.to)];
        return { from, to, suspects: candidatesBetween(groups.history, from, to) };
      });
    // Only a single suspect can be confirmed by its two sides.
    const sides = changes.flatMap((change) => Object.values(range.positionsOf(change)));
    if (
      isRefuted ||
      changes.some(({ suspects }) => suspects.length > 1) ||
      sides.some((at) => this.sampler.givenUp(at))
    ) {
      range.stopSkipping();
    } else if (sides.every((at) => this.#sides.has(at))) return state;
    for (const side of sides) this.#sides.add(side);
    return this.state();
  }

  /** The commits to measure for these groups: each one's representative, and the sides of steps around it. */
  #membersOf(path: number[]): number[] {
    const { range } = this;
    const { of, first } = range.groups;
    return path.flatMap((group) => {
      const sides = [...this.#sides].filter((at) => of(at) === group);
      const representative = range.representativeOf(group);
      return [
        ...sides.filter((at) => at === first(group)),
        ...(sides.includes(representative) ? [] : [representative]),
        ...sides.filter((at) => at !== first(group)),
      ];
    });
  }

  #ends(): [number, number] {
    return [required(this.range.axis.oldEnd, "The old end of a metric's search"), this.range.newEnd];
  }

  #assess(path: number[]): MetricState {
    const { range, sampler } = this;
    const { request, parallel } = range.investigation;
    const { stage, exclusive } = metricOf(request);
    const series = sampler.series(path);
    const room = Math.max(0, (this.sweep?.mostSamples ?? Infinity) - series.samples.length);
    const { next, steps, ruledOut } = assess(series, {
      ...precisionOf(request),
      confidence: request.confidence,
      hasModes: stage === "run",
      // Timed builds run one at a time, so nothing is gained by asking for several.
      parallel: stage === "build" && exclusive ? 1 : Math.min(MOST_PROBES, parallel),
      budget: series.samples.length + Math.min(room, sampler.stopped ? 0 : range.investigation.trialsLeft),
    });
    const positionAt = (index: number) => required(path[index], "A candidate of the path");
    const inRange = (step: Step) => ({
      ...step,
      from: positionAt(step.from),
      to: positionAt(step.to),
      chances: step.chances.map(({ from, to, probability }) => ({
        members: path.slice(from + 1, to + 1).map(range.groups.of),
        probability,
      })),
    });
    const measured = path.filter((at) => sampler.trialsOf(at).length > 0 && !sampler.givenUp(at));
    return { path, measured, ruledOut, next: next.slice(0, room).map(positionAt), steps: steps.map(inRange) };
  }

  /** Looks inside each merge at which the metric steps. The branches are sampled last, one at a time. */
  #intoMerges(state: MetricState): MetricState {
    const results = state.steps.map((step) => this.#intoMerge(step));
    const next = [state, ...results].find(({ next }) => next.length > 0)?.next ?? [];
    return { ...state, next, steps: results.flatMap(({ steps }) => steps) };
  }

  /**
   * The steps within the merged branch, if they account for the step at the merge. Otherwise it takes both sides
   * to move the metric, and the merge itself is the answer.
   */
  #intoMerge(merge: RangeStep): Pick<MetricState, "steps" | "next"> {
    const { range } = this;
    const { history, of } = range.groups;
    const [from, to] = [of(merge.from), of(merge.to)];
    if (!merge.settled || merge.drift || !isMergeInto(history, from, to)) return { steps: [merge], next: [] };
    const branches = mergedBranches(history, from, to).map((branch) => {
      // A branch's few runs may hide that there are two speeds. The merge's runs show them, so it ends the path.
      const state = this.#assess([...this.#membersOf(branch), ...(merge.isOfShare ? [merge.to] : [])]);
      return this.#intoMerges({ ...state, steps: state.steps.filter((step) => step.to !== merge.to) });
    });
    const unfinished = branches.find(({ next }) => next.length > 0);
    if (unfinished) return { steps: [{ ...merge, settled: false }], next: unfinished.next };
    // A branch may have merged the main path, and with it steps that were already found there.
    const own = branches.flatMap(({ steps }) => steps).filter((step) => !history.contains(from, of(step.to)));
    // The merge is blamed only if the branch falls short by more than the sizes may be off.
    const sign = Math.sign(riseOf(merge));
    const risesOf = ({ levels, interval }: RangeStep) => interval.map((end) => sign * (end - levels.from));
    const explained = sum(own, (step) => Math.max(...risesOf(step)));
    if (explained <= 0) return { steps: [merge], next: [] };
    if (explained >= Math.min(...risesOf(merge)) / 2) return { steps: own, next: [] };
    // The branch may have made some runs slow, and the merge's few runs may all have been of those.
    const isSure =
      precisionOf(range.investigation.request).exact || this.sampler.trialsOf(merge.to).length >= MERGE_RUNS;
    return { steps: [{ ...merge, settled: isSure }], next: isSure ? [] : [merge.from, merge.to] };
  }
}

export function riseOf({ levels }: Pick<Step, "levels">): number {
  return levels.to - levels.from;
}
