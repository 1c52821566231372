import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "@cubisect/model";
import { digestOf } from "../digest.ts";

/** Raise it when the shape of an answer changes. */
const FORMAT = 2;
const LIST_FRESH_MS = 10 * 60_000;

/**
 * What one job finds out about the world, such as a package's releases. Each question is asked once, and its
 * answer is kept in the home, so that an offline job sees what an online one saw. `about` is the answer's key,
 * and its name in a message: "the list of CUDA toolkits".
 */
export class Lookups {
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(
    readonly home: string,
    readonly offline: boolean,
  ) {}

  /** Does a piece of work once for this job, or again if it has failed. Nothing is kept in the home. */
  once<T>(about: string, work: () => Promise<T>): Promise<T> {
    const answer = (this.#answers.get(about) as Promise<T> | undefined) ?? work();
    this.#answers.set(about, answer);
    answer.catch(() => this.#answers.delete(about));
    return answer;
  }

  /** Asks, unless the job is offline or the answer in the home is younger than `freshMs`. */
  remember<T>(about: string, ask: () => Promise<T>, freshMs = 0): Promise<T> {
    return this.once(about, async () => {
      const known = this.#read<T>(about);
      const isUsable = known && (this.offline || Date.now() - known.at < freshMs);
      return isUsable ? known.answer : this.save(about, await ask());
    });
  }

  /** For a question that only the network can answer. */
  download<T>(about: string, ask: () => Promise<T>, freshMs = LIST_FRESH_MS): Promise<T> {
    const refuse = () => Promise.reject(new InputError(notHeld(about)));
    return this.remember(about, this.offline ? refuse : ask, freshMs);
  }

  recall<T>(about: string): T | undefined {
    return this.#read<T>(about)?.answer;
  }

  save<T>(about: string, answer: T): T {
    const aside = join(this.home, "lists", randomUUID());
    mkdirSync(join(this.home, "lists"), { recursive: true });
    writeFileSync(aside, JSON.stringify({ about, at: Date.now(), answer }));
    renameSync(aside, this.#fileOf(about));
    return answer;
  }

  #read<T>(about: string): { at: number; answer: T } | undefined {
    try {
      return JSON.parse(readFileSync(this.#fileOf(about), "utf8"));
    } catch {
      return undefined;
    }
  }

  #fileOf(about: string): string {
    return join(this.home, "lists", `${digestOf([FORMAT, about])}.json`);
  }
}

export function notHeld(what: string): string {
  return (
    `CUBISECT_HOME does not hold ${what}, and --offline forbids getting it. ` +
    "Run the same job as `cubisect sweep --build-only` on a machine with a network first."
  );
}
