/** Candidates as a graph: positions from 0, parents before children. A list of releases is a line. */
export class History {
  readonly #parents: Int32Array;
  /** Where each candidate's parents start in `#parents`. */
  readonly #starts: Int32Array;
  /** The child through which a walk from the newest candidate, first parents first, finds each one. */
  readonly #finder: Int32Array;
  readonly #ancestors = new Map<number, Uint8Array>();
  readonly #descendants = new Map<number, Uint8Array>();

  constructor(
    readonly size: number,
    parentsOf: (at: number) => readonly number[],
  ) {
    const parents: number[] = [];
    this.#starts = new Int32Array(size + 1);
    for (let at = 0; at < size; at++) this.#starts[at + 1] = parents.push(...parentsOf(at));
    this.#parents = Int32Array.from(parents);
    this.#finder = this.#walk();
  }

  parentsOf(at: number): number[] {
    return Array.from(this.#parents.subarray(this.#start(at), this.#start(at + 1)));
  }

  /** The first parent, or the first that is allowed. */
  firstParentOf(at: number, allowed?: (parent: number, child: number) => boolean): number | undefined {
    for (let edge = this.#start(at); edge < this.#start(at + 1); edge++) {
      if (!allowed || allowed(this.#parent(edge), at)) return this.#parent(edge);
    }
    return undefined;
  }

  /** Whether `at` is `ancestor`, or descends from it. */
  contains(at: number, ancestor: number): boolean {
    return ancestor <= at && this.ancestors(at)[ancestor] === 1;
  }

  /** 1 for the candidate and each of its ancestors. */
  ancestors(of: number): Uint8Array {
    const known = this.#ancestors.get(of);
    if (known) return known;
    const marks = new Uint8Array(of + 1);
    marks[of] = 1;
    for (let at = of; at > 0; at--) {
      if (!marks[at]) continue;
      for (let edge = this.#start(at); edge < this.#start(at + 1); edge++) marks[this.#parent(edge)] = 1;
    }
    this.#ancestors.set(of, marks);
    return marks;
  }

  /** 1 for the candidate and each of its descendants. */
  descendants(of: number): Uint8Array {
    const known = this.#descendants.get(of);
    if (known) return known;
    const marks = new Uint8Array(this.size);
    marks[of] = 1;
    for (let at = of + 1; at < this.size; at++) {
      for (let edge = this.#start(at); edge < this.#start(at + 1); edge++) {
        if (marks[this.#parent(edge)]) marks[at] = 1;
      }
    }
    this.#descendants.set(of, marks);
    return marks;
  }

  /**
   * For each of `members`, in ascending order, how many of them it contains. Exact counts take quadratic time.
   * These take linear time, and fall short only on a branch into which an older line was merged.
   */
  countContained(members: Int32Array): Int32Array {
    const first = members[0] ?? 0;
    const contained = new Int32Array((members.at(-1) ?? 0) - first + 1);
    const found = new Int32Array(contained.length);
    for (const member of members) found[member - first] = 1;
    for (let at = first; at < first + found.length; at++) {
      const own = found[at - first] ?? 0;
      let [viaFirst, viaOther, foundHere] = [0, 0, own];
      for (let edge = this.#start(at); edge < this.#start(at + 1); edge++) {
        const parent = this.#parent(edge);
        if (parent < first) continue;
        const brought = this.#finder[parent] === at ? (found[parent - first] ?? 0) : 0;
        const all = contained[parent - first] ?? 0;
        viaFirst += edge === this.#start(at) ? all : brought;
        viaOther = Math.max(viaOther, all);
        foundHere += brought;
      }
      found[at - first] = foundHere;
      contained[at - first] = own + Math.max(viaFirst, viaOther);
    }
    return members.map((member) => contained[member - first] ?? 0);
  }

  #walk(): Int32Array {
    const finder = new Int32Array(this.size).fill(-1);
    for (let tip = this.size - 1; tip >= 0; tip--) {
      const stack = finder[tip] === -1 ? [tip, tip] : [];
      while (stack.length > 0) {
        const at = stack.pop() ?? tip;
        const child = stack.pop() ?? tip;
        if (finder[at] !== -1) continue;
        finder[at] = child;
        for (let edge = this.#start(at + 1) - 1; edge >= this.#start(at); edge--)
          stack.push(at, this.#parent(edge));
      }
    }
    return finder;
  }

  #start(at: number): number {
    return this.#starts[at] ?? 0;
  }

  #parent(edge: number): number {
    return this.#parents[edge] ?? 0;
  }
}
