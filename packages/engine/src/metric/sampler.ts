import { type Gpu, required, type Trial } from "@cubisect/model";
import type { Sample, Series } from "@cubisect/search";
import { type NextTrials, runTrials, type Schedule } from "../driver/schedule.ts";
import type { Investigation, Tested } from "../investigation.ts";
import type { Subject } from "../order.ts";
import { metricCriterion, metricOf, readingOf } from "./reading.ts";

/** What has been seen of one subject. */
interface SubjectState {
  samples: Omit<Sample, "position">[];
  /** The trials that gave them. */
  trials: Trial[];
  /** How many runs there have been since the last that gave a value. */
  misses: number;
  /** The trial after which it was given up. */
  givenUp?: Trial;
  warm: boolean;
}

/** How many runs in a row may give no value before a subject is given up. One that has given a value gets more. */
const MOST_MISSES = { untried: 2, proven: 8 };
const MOST_DISTURBED_IN_A_ROW = 30;

/** Takes samples of numbered subjects, a round at a time, and keeps those that are fair to compare. */
export class Sampler implements Schedule<NextTrials> {
  readonly #states = new Map<number, SubjectState>();
  /** For each `--gpu` of a sweep, the GPU that its first timing came from. */
  #gpus = new Map<string | undefined, Gpu>();
  /** What is left of the current round: the warm-up runs, and after them the samples. */
  #warmUps: number[] = [];
  #samples: number[] = [];
  #round = -1;
  /** Numbers the rounds of a sampler and of all its parts. */
  #rounds = { started: 0 };
  #disturbed = 0;
  /** Why no more samples can be had, as in "It stopped because …". */
  stopped: string | undefined;

  constructor(
    readonly investigation: Investigation,
    readonly subjectAt: (at: number) => Subject,
  ) {}

  /** A sampler of some of the subjects, numbered anew from 0. It shares their samples with this one. */
  part(subjects: number[]): Sampler {
    const part = new Sampler(this.investigation, (at) => this.subjectAt(required(subjects[at], "A subject")));
    for (const [at, subject] of subjects.entries()) part.#states.set(at, this.#of(subject));
    part.#gpus = this.#gpus;
    part.#rounds = this.#rounds;
    part.stopped = this.stopped;
    return part;
  }

  /** Takes one round. Builds overlap, and the lab gives each timed stage its GPU or its cores alone. */
  async take(subjects: number[]): Promise<void> {
    this.startRound(subjects);
    this.stopFor((await runTrials(this.investigation, this)).spent);
  }

  startRound(subjects: number[]): void {
    this.#round = this.#rounds.started++;
    this.#samples = [...subjects];
    this.#warmUps = [...new Set(subjects)].filter((at) => !this.#isWarm(at));
  }

  /** The trials that the current round still needs. */
  next(): NextTrials {
    const warmUps = this.#warmUps.filter((at) => !this.givenUp(at));
    const wanted = warmUps.length > 0 ? warmUps : this.#samples.filter((at) => !this.givenUp(at));
    return { wanted, criterion: metricCriterion(this.investigation.request) };
  }

  stopFor(spentBudget: string | undefined): void {
    if (spentBudget) this.stopped ??= `${spentBudget} ran out`;
  }

  record(at: number, { trial }: Tested): void {
    const queue = this.#warmUps.includes(at) ? this.#warmUps : this.#samples;
    if (queue.includes(at)) queue.splice(queue.indexOf(at), 1);

    const seen = this.#of(at);
    const reading = readingOf(this.investigation.request, trial.observation);
    const unfair = reading.kind === "disturbed" ? reading.reason : this.#otherGpu(trial);
    this.#disturbed = unfair ? this.#disturbed + 1 : 0;
    if (this.#disturbed >= MOST_DISTURBED_IN_A_ROW) {
      this.stopped ??= `${unfair} in ${MOST_DISTURBED_IN_A_ROW} runs in a row`;
    }
    if (unfair) return;
    if (reading.kind === "value") {
      if (this.#isWarm(at)) {
        seen.samples.push({ value: reading.value, round: this.#round });
        seen.trials.push(trial);
      }
      seen.warm = true;
      seen.misses = 0;
      return;
    }
    const mostMisses = seen.warm ? MOST_MISSES.proven : MOST_MISSES.untried;
    if (++seen.misses >= mostMisses || reading.kind === "none") seen.givenUp = trial;
  }

  /** The samples of some subjects, each placed by its position among them. */
  series(subjects: number[]): Series {
    const known = subjects.flatMap((at, position) => {
      const seen = this.#states.get(at);
      return seen ? [{ position, ...seen }] : [];
    });
    const samples = known
      .filter(({ givenUp }) => !givenUp)
      .flatMap(({ position, samples }) => samples.map((sample) => ({ position, ...sample })))
      .sort((a, b) => a.round - b.round);
    const untestable = known.filter(({ givenUp }) => givenUp).map(({ position }) => position);
    return { count: subjects.length, samples, untestable: new Set(untestable) };
  }

  /** The trials that gave a subject's samples. */
  trialsOf(at: number): Trial[] {
    return this.#states.get(at)?.trials ?? [];
  }

  /** The trials of two subjects that gave samples in the same round. */
  inTurns(one: number, other: number): [Trial, Trial][] {
    const byRound = (at: number) => {
      const { samples, trials } = this.#of(at);
      return new Map(trials.map((trial, index) => [samples[index]?.round, trial]));
    };
    const others = byRound(other);
    return [...byRound(one)].flatMap(([round, trial]): [Trial, Trial][] => {
      const beside = others.get(round);
      return beside ? [[trial, beside]] : [];
    });
  }

  /** The trial that shows why a subject gives no value. */
  givenUp(at: number): Trial | undefined {
    return this.#states.get(at)?.givenUp;
  }

  /** Whether the subject's runs count as samples yet. For some metrics, the first run is only a warm-up. */
  #isWarm(at: number): boolean {
    return !metricOf(this.investigation.request).skipsFirstRun || this.#of(at).warm;
  }

  #otherGpu({ order, observation: { gpu } }: Trial): string | undefined {
    if (!gpu) return undefined;
    const first = this.#gpus.get(order.selection.gpu) ?? gpu;
    this.#gpus.set(order.selection.gpu, first);
    return first.uuid === gpu.uuid && first.driver === gpu.driver
      ? undefined
      : "the GPU or its driver was not that of the earlier timings";
  }

  #of(at: number): SubjectState {
    const seen = this.#states.get(at) ?? { samples: [], trials: [], misses: 0, warm: false };
    this.#states.set(at, seen);
    return seen;
  }
}
