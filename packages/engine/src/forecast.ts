import type { Axis, JobRequest, Progress, Trial } from "@cubisect/model";
import { mean, sum } from "d3-array";

/** A reused tree builds faster than a new one, so only the latest builds say what the next will take. */
const RECENT_BUILDS = 3;
/** What a job usually spends beyond its search. */
const USUAL = { confirmingRuns: 8, samplesOfMetric: 10, drillBuilds: 4 };

/** The work that a job still has to do. */
interface Work {
  /** Builds that must wait for each other. Several may be under way in each round. */
  rounds: number;
  /** Further runs of what has been built. */
  reruns: number;
  /** Whether a new candidate needs an install of its own. */
  installs: boolean;
}

/** The probability that a change is at one of these candidates, which are equally likely. */
interface Chance {
  members: { length: number };
  probability: number;
}

/** Says about how long a job will still take, from what its trials have taken so far. */
export class Forecast {
  readonly #trials = new Map<number, Trial>();
  #reportedAfter = 0;
  #sweep?: { cells: number; parallel: number; installs: boolean };

  constructor(
    private readonly request: Pick<JobRequest, "metric" | "drill">,
    private readonly report: (progress: Progress) => void,
  ) {}

  expectSweep(axes: Axis[], parallel: number): void {
    const cells = axes.reduce((product, { candidates }) => product * candidates.length, 1);
    this.#sweep = { cells, parallel, installs: axes.some(needsInstalls) };
  }

  record(trial: Trial): void {
    this.#trials.set(trial.number, trial);
    if (!this.#sweep || trial.level !== "axis") return;
    const { cells, parallel, installs } = this.#sweep;
    const left = cells - this.#trials.size;
    if (left <= 0) return;
    const reruns = this.request.metric ? USUAL.samplesOfMetric * cells : cells / parallel;
    this.#tell({ rounds: Math.ceil(left / parallel), reruns, installs });
  }

  /** `size` is how many candidates the search tells apart. It has no `chances` before both ends are known. */
  expectSearch(axis: Axis, size: number, chances: Chance[], parallel: number): void {
    const bitsOf = ({ members, probability }: Chance) =>
      probability > 0 && members.length > 0
        ? probability * (Math.log2(members.length) - Math.log2(probability))
        : 0;
    const bits = chances.length > 0 ? sum(chances, bitsOf) : Math.log2(size);
    const { metric, drill } = this.request;
    const rounds = bits / Math.log2(parallel + 1) + (drill ? USUAL.drillBuilds / parallel : 0);
    const reruns = metric ? USUAL.samplesOfMetric * (bits + 2) : USUAL.confirmingRuns / parallel;
    this.#tell({ rounds: Math.ceil(rounds), reruns, installs: needsInstalls(axis) });
  }

  /** Mere reruns, of which there may be thousands, bring no new estimate. */
  #tell({ rounds, reruns, installs }: Work): void {
    const seconds = [...this.#trials.values()].map(({ observation }) => observation.seconds);
    const builds = seconds
      .map(({ install = 0, setup = 0, build = 0 }) => (installs ? install : 0) + setup + build)
      .filter((spent) => spent > 0);
    const known = builds.length + new Set([...this.#trials.values()].map(({ candidate }) => candidate)).size;
    if (known === this.#reportedAfter) return;
    this.#reportedAfter = known;
    const [build, run] = [mean(builds.slice(-RECENT_BUILDS)) ?? 0, mean(seconds, (one) => one.run) ?? 0];
    const secondsLeft = rounds * (build + run) + reruns * run;
    // A service stores it as a time, and would retry one that is none for ever.
    if (Number.isFinite(secondsLeft))
      this.report({ type: "estimate", secondsLeft: Math.max(0, secondsLeft) });
  }
}

function needsInstalls({ kind }: Axis): boolean {
  return !["commit", "flags", "gpu"].includes(kind);
}
