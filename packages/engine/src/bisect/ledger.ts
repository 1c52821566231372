import { type Axis, type Level, type Selection, select, type Trial } from "@cubisect/model";
import type { Evidence } from "@cubisect/search";
import { group } from "d3-array";
import { type Criterion, criterionFor, isCertain, type Target } from "../failure/criterion.ts";
import { type Entry, targetFailure } from "../failure/target.ts";
import { type Experiment, type Investigation, sameJson, type Tested } from "../investigation.ts";
import { orderFor } from "../order.ts";
import { Grouping, type Groups } from "./groups.ts";
import { costsOf, talliesOf } from "./tallies.ts";

export interface Question {
  axis: Axis;
  pins: Selection;
  level: Level;
  /** The failure to look for. Absent: it is learned from the failing end. */
  target?: Target;
}

/** What a bisection's trials add up to at one moment. */
export interface Findings {
  target: Target;
  groups: Groups;
  /** The trials that count, by group. */
  entries: ReadonlyMap<number, Entry[]>;
  evidence: Omit<Evidence, "pending">;
  /** The step after which a new build may stop. */
  stopAfter?: string;
}

/** The trials of one bisection, always judged by the latest knowledge of the failure. */
export class Ledger {
  readonly grouping: Grouping;
  readonly #entries: Entry[] = [];
  #built: number[] = [];
  #given?: Target;
  #target: Target = {};

  private constructor(
    readonly investigation: Investigation,
    readonly question: Question,
  ) {
    this.grouping = new Grouping(question.axis, question.pins, investigation.lab);
    this.#given = question.target?.symptom && question.target;
  }

  /** Starts from the trials of an interrupted job, and from what the lab has cached. */
  static async open(investigation: Investigation, question: Question): Promise<Ledger> {
    const { axis, pins, level } = question;
    const ledger = new Ledger(investigation, question);
    const positions = new Map(axis.candidates.map(({ id }, position) => [id, position]));
    const belongs = (trial: Trial) =>
      trial.level === level &&
      positions.has(trial.candidate) &&
      sameJson(trial.order.selection, select(pins, axis, trial.candidate));
    for (const trial of investigation.recall(belongs)) {
      ledger.add(positions.get(trial.candidate) ?? 0, { trial });
    }
    ledger.#built = await investigation.lab.built(axis, pins);
    return ledger;
  }

  get criterion(): Criterion {
    return criterionFor(this.investigation.request, this.#target);
  }

  add(position: number, { trial, footprint }: Tested): void {
    this.#entries.push({ position, trial });
    this.grouping.record(position, footprint);
  }

  /** Judges by this target from now on. */
  adopt(target: Target): void {
    this.#given = target;
  }

  idOf(position: number): string {
    return this.question.axis.candidates[position]?.id ?? "";
  }

  /** The member that is cheapest to test for its group: one that has been built, if any has. */
  memberOf(group: number, { groups, entries }: Findings): number {
    const cached = () => this.#built.find((position) => groups.of(position) === group);
    return entries.get(group)?.[0]?.position ?? cached() ?? this.#endIn(group, groups) ?? groups.first(group);
  }

  experimentAt(position: number, stopAfter?: string): Experiment {
    const { axis, pins, level } = this.question;
    const candidate = this.idOf(position);
    const order = orderFor(this.investigation.request, select(pins, axis, candidate));
    return { level, candidate, order: stopAfter ? { ...order, stopAfter } : order };
  }

  async findings(): Promise<Findings> {
    const groups = await this.grouping.groups();
    const { request, lab } = this.investigation;
    const { axis } = this.question;
    const target = this.#rejudge();
    const stopAfter = this.#stopAfter(target);

    const counted = this.#entries.filter(
      ({ trial }) => !trial.observation.stoppedEarly || trial.order.stopAfter === stopAfter,
    );
    const entries = group(counted, ({ position }) => groups.of(position));
    const evidence = {
      history: groups.history,
      oldEnd: axis.oldEnd === undefined ? undefined : groups.of(axis.oldEnd),
      newEnd: groups.of(axis.candidates.length - 1),
      tallies: talliesOf(request, entries),
      built: new Set(this.#built.map(groups.of)),
      certain: isCertain(target),
      seconds: costsOf(counted, this.#built.length > 0),
      parallel: lab.parallel,
      confidence: request.confidence,
    };
    return { target, groups, entries, evidence, stopAfter };
  }

  #endIn(group: number, groups: Groups): number | undefined {
    const { oldEnd = 0, candidates } = this.question.axis;
    return [oldEnd, candidates.length - 1].find((end) => groups.of(end) === group);
  }

  #rejudge(): Target {
    this.#target =
      this.#given ?? targetFailure(this.investigation.request, this.#entries, this.question.axis.oldEnd);
    const { criterion } = this;
    for (const entry of this.#entries) entry.trial = this.investigation.rejudge(entry.trial, criterion);
    return this.#target;
  }

  /** Builds stop early until one that did so turns out to fail when built in full. */
  #stopAfter({ example }: Target): string | undefined {
    if (this.question.axis.kind !== "commit" || example?.stage !== "build") return undefined;
    const stopped = this.#entries.filter(({ trial }) => trial.observation.stoppedEarly);
    const misled = this.#entries.some(
      ({ position, trial }) =>
        trial.outcome !== "pass" && stopped.some((early) => early.position === position),
    );
    return misled ? undefined : example.step;
  }
}
