import type { Axis, Footprint, Lab, Selection } from "@cubisect/model";
import { History } from "@cubisect/search";

/** An axis in which commits that build the same program are joined into groups. The search sees only groups. */
export interface Groups {
  history: History;
  /** The group of the candidate at this position. */
  of(position: number): number;
  /** The position of a group's oldest member, which is the only one that can have changed anything. */
  first(group: number): number;
}

export function historyOf({ candidates }: Axis): History {
  return new History(candidates.length, (at) => candidates[at]?.parents ?? (at > 0 ? [at - 1] : []));
}

function ungrouped(history: History): Groups {
  return { history, of: (position) => position, first: (group) => group };
}

/**
 * Groups commits that differ only in files that no build so far has read. A tested commit's own footprint is
 * among those files, so its trial counts for its whole group. An untested group is a guess that a later
 * footprint may split, but both sides of a change are always tested.
 */
export class Grouping {
  readonly history: History;
  groups: Groups;
  isEnabled: boolean;
  #oldestAlike?: number[];
  #splitGroups = "";
  #isStale = false;
  readonly #files = new Set<string>();
  readonly #names = new Set<string>();
  /** Whether each tested commit gave a footprint. */
  readonly #tested = new Map<number, boolean>();

  constructor(
    readonly axis: Axis,
    readonly pins: Selection,
    readonly lab: Lab,
  ) {
    this.history = historyOf(axis);
    this.groups = ungrouped(this.history);
    this.isEnabled = axis.kind === "commit";
  }

  disable(): void {
    this.groups = ungrouped(this.history);
    this.isEnabled = false;
  }

  /** All that the builds so far have read. */
  get footprint(): Footprint {
    return { files: [...this.#files], names: [...this.#names] };
  }

  /** Whether a build so far has read this file. */
  isRead(file: string): boolean {
    return this.isEnabled && this.#files.has(file);
  }

  record(position: number, footprint: Footprint | undefined): void {
    if (!this.isEnabled) return;
    this.#tested.set(position, footprint !== undefined || this.#tested.get(position) === true);
    if (!footprint) return;
    const known = this.#files.size + this.#names.size;
    for (const file of footprint.files) this.#files.add(file);
    for (const name of footprint.names) this.#names.add(name);
    this.#isStale ||= !this.#oldestAlike || this.#files.size + this.#names.size > known;
  }

  async update(): Promise<void> {
    if (!this.isEnabled) return;
    const hasGrown = this.#isStale;
    this.#isStale = false;
    if (hasGrown) {
      this.#oldestAlike = this.#followBack(await this.lab.alike(this.axis, this.pins, this.footprint));
    }
    const firsts = this.#oldestAlike;
    if (!firsts) return;

    // A build that left no footprint may have read anything, so its group is split into single commits.
    const unproven = new Set([...this.#tested.keys()].map((position) => firsts[position]));
    for (const [position, hasFootprint] of this.#tested) if (hasFootprint) unproven.delete(firsts[position]);
    const key = [...unproven].join();
    if (hasGrown || key !== this.#splitGroups) {
      this.groups = this.#join(firsts.map((first, position) => (unproven.has(first) ? position : first)));
    }
    this.#splitGroups = key;
  }

  /** For each commit, the oldest ancestor that is reached through parents that build the same program. */
  #followBack(alike: number[]): number[] {
    const { oldEnd } = this.axis;
    const after = oldEnd === undefined ? undefined : this.history.descendants(oldEnd);
    const before = oldEnd === undefined ? undefined : this.history.ancestors(oldEnd);
    const firsts: number[] = [];
    alike.forEach((parent, position) => {
      // A merge that equals a branch from before the old end has undone all since, and may be the culprit.
      const undoes = position !== oldEnd && after?.[position] && !after[parent];
      // A merge from before the old end keeps all its parents, so that they stay ancestors of the old end.
      const isMergeBeforeOldEnd = before?.[position] && this.history.parentsOf(position).length > 1;
      firsts.push(undoes || isMergeBeforeOldEnd ? position : (firsts[parent] ?? position));
    });
    return firsts;
  }

  #join(firsts: number[]): Groups {
    const groups = new Int32Array(firsts.length);
    const starts: number[] = [];
    firsts.forEach((first, position) => {
      groups[position] = first === position ? starts.push(position) - 1 : (groups[first] ?? 0);
    });
    const of = (position: number) => groups[position] ?? 0;
    const first = (group: number) => starts[group] ?? 0;
    const parentsOf = (group: number) => [...new Set(this.history.parentsOf(first(group)).map(of))];
    return { history: new History(starts.length, parentsOf), of, first };
  }
}
