import { createHash } from "node:crypto";
import {
  type DetectedChange,
  type Entry,
  entryOf,
  faultOfFiles,
  InputError,
  isNotebook,
  type JobRequest,
  joinFlags,
  namedFiles,
  runsProgram,
  splitFlags,
  type Trial,
  type VariantFiles,
} from "@cubisect/model";
import { max } from "d3-array";
import type { Subject } from "../order.ts";
import { type Draft, filesOf } from "./draft.ts";
import type { Side, Variant } from "./pair/pair.ts";
import type { PassInput } from "./passes/pass.ts";
import { sourceOf } from "./passes/sources.ts";
import { textOf } from "./text.ts";

/** A variant may loop for ever, so its run gets this multiple of the original's time, and these seconds more. */
const TIME_LIMIT = { factor: 5, slack: 10 };
/** To edit one of these would install a new environment for each variant. */
const ENVIRONMENT_FILE = /(^|\/)(environment\.ya?ml|requirements[^/]*\.txt|[^/]*\.toml)$/i;

/** Turns a job's reproducer into a draft, and drafts into what a lab can test. */
export class Variants {
  readonly original: Draft;
  readonly #entry: Entry;
  /** The script that is run. For a notebook, that is the one made from it. */
  readonly #start: string;
  readonly #ids = new WeakMap<Draft, string>();
  readonly #numbers = new Map<string, number>();
  readonly #timeouts: Partial<Record<Side, number>>;

  constructor(
    private readonly request: JobRequest,
    private readonly change: DetectedChange,
    trials: Trial[],
    /** How many variants are tried at once. */
    readonly width: number,
  ) {
    this.#entry = entryOf(request);
    const { file, files, scripts } = this.#entry;
    this.#start = (isNotebook(file) && scripts[0]) || file;
    const texts = Object.entries(files).filter(([name]) => !isNotebook(name) || name !== file);
    this.original = {
      files: new Map(texts.map(([name, text]) => [name, textOf(text)])),
      binaryFiles: new Map(Object.entries(request.binaryFiles ?? {})),
      flags: this.#sharesFlags ? optionsIn(change.sides.to.flags) : [],
    };
    this.#timeouts = {
      from: timeoutOf(request, change.from, trials),
      to: timeoutOf(request, change.to, trials),
    };
  }

  /** The same for drafts of the same content. */
  idOf(draft: Draft): string {
    const id =
      this.#ids.get(draft) ??
      createHash("sha256")
        .update(JSON.stringify([this.filesOf(draft), draft.flags]))
        .digest("hex")
        .slice(0, 16);
    this.#ids.set(draft, id);
    return id;
  }

  filesOf(draft: Draft): VariantFiles {
    return {
      files: filesOf(draft),
      binaryFiles: draft.binaryFiles.size > 0 ? Object.fromEntries(draft.binaryFiles) : undefined,
      entry: this.request.entry && this.#start,
    };
  }

  /** Undefined where each side has its own. */
  flagsOf({ flags }: Draft): string | undefined {
    return this.#sharesFlags ? joinFlags(flags.flat()) : undefined;
  }

  /** Whether it is still started as the original is. A script that calls nothing, for example, would pass anywhere. */
  isRunnable(draft: Draft): boolean {
    const howRun = ({ language, tests }: Entry) => JSON.stringify([language, tests]);
    const shared = this.flagsOf(draft);
    const flags = shared === undefined ? this.request.flags : [shared];
    const content = this.filesOf(draft);
    if (faultOfFiles(content.files)) return false;
    try {
      return howRun(entryOf({ ...this.request, ...content, flags })) === howRun(this.#entry);
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  }

  variantOf(draft: Draft): Variant {
    const id = this.idOf(draft);
    const number = this.#numbers.get(id) ?? this.#numbers.size;
    this.#numbers.set(id, number);
    const variant = { id, width: this.width, content: this.filesOf(draft) };
    const subjectOn = (side: Side): Subject => {
      const selection = this.change.sides[side];
      return {
        level: "reduction",
        candidate: `${number} on ${this.change[side]}`,
        selection: this.#sharesFlags ? { ...selection, flags: this.flagsOf(draft) || undefined } : selection,
        order: { variant, timeout: this.#timeouts[side] },
      };
    };
    return { draft, from: subjectOn("from"), to: subjectOn("to") };
  }

  async inputOf(draft: Draft): Promise<PassInput> {
    const named = namedFiles(this.request).map(({ name }) => name);
    const editable = [...draft.files].filter(
      ([name]) => !named.includes(name) && !ENVIRONMENT_FILE.test(name),
    );
    const sources = editable.map(([name, text]) =>
      sourceOf(name, text, name === this.#start ? this.#entry.language : undefined),
    );
    const fixed = new Set([this.#start, ...named]);
    return { draft, sources: await Promise.all(sources), fixed, isRun: runsProgram(this.request) };
  }

  get #sharesFlags(): boolean {
    return this.change.sides.from.flags === this.change.sides.to.flags;
  }
}

/** A word that is no option is the value of the option before it. So is any word after `-Xptxas` and its like. */
function optionsIn(flags = ""): string[][] {
  const options: string[][] = [];
  for (const word of splitFlags(flags)) {
    const last = options.at(-1);
    const wantsValue = last?.length === 1 && /^(-X[a-z]+|--\w+-options)$/.test(last.join());
    if (last && (wantsValue || !word.startsWith("-"))) last.push(word);
    else options.push([word]);
  }
  return options;
}

function timeoutOf({ timeout }: JobRequest, side: string, trials: Trial[]): number | undefined {
  const runs = trials.filter(({ level, observation }) => level === "axis" && observation.stage === "run");
  const isOver = ({ observation }: Trial) => observation.ending.kind === "over-limit";
  if (runs.some((trial) => trial.candidate === side && isOver(trial))) return undefined;
  const longest = max(runs, (trial) => (isOver(trial) ? undefined : trial.observation.seconds.run));
  if (longest === undefined) return undefined;
  return Math.min(timeout, Math.ceil(TIME_LIMIT.factor * longest + TIME_LIMIT.slack));
}
