import type { Files } from "@cubisect/model";
import { digestOf } from "../digest.ts";
import type { FileSet, Input, Step } from "./step.ts";

/** Raise it when a change to cubisect makes what it cached before wrong, as a changed `read` does. */
const CACHE_FORMAT = 2;

/** The name of a step's cache entry. Users copy the entries that start with `build-` to offline machines. */
export function entryName({ inputs, ...step }: Step, hostStamp: string | undefined): string {
  const key = digestOf([CACHE_FORMAT, step, keyOfInputs(inputs), hostStamp]);
  return [step.kind, step.label, key].filter(Boolean).join("-");
}

export function assemblyName(content: string[]): string {
  return `fetch-${digestOf([CACHE_FORMAT, content])}`;
}

export function answerName(input: Input, question: string): string {
  return `build-${digestOf([CACHE_FORMAT, keyOfInput(input), question])}`;
}

/** The labels of the builds among these entries. */
export function labelsIn(entryNames: string[]): Set<string> {
  return new Set(entryNames.flatMap((name) => /(?<=^build-)\w+(?=-)/.exec(name) ?? []));
}

export function keyOfInputs(inputs: Step["inputs"]): string {
  const keyed = Object.entries(inputs).filter(([, { isCover }]) => !isCover);
  return digestOf(Object.fromEntries(keyed.map(([at, input]) => [at, keyOfInput(input)])));
}

function keyOfInput(input: Input): unknown {
  // The same files may lie elsewhere once the home has moved.
  if (input.kind === "host") return { ...input, path: undefined };
  if ("built" in input) return { ...input, built: input.built?.stamp };
  return input.kind === "files" ? { ...input, files: digestOfFiles(input), binaryFiles: undefined } : input;
}

const digests = new WeakMap<Files, string>();

/** A reproducer may hold megabytes, and is an input of most steps of its job. */
export function digestOfFiles({ files, binaryFiles }: FileSet): string {
  const digestOnce = (some: Files) => {
    const digest = digests.get(some) ?? digestOf(some);
    digests.set(some, digest);
    return digest;
  };
  return digestOnce(files) + (binaryFiles ? digestOnce(binaryFiles) : "");
}

/** The name of the cache entry that holds a `state` input. */
export function entryOfState({ owner, name }: { owner: string; name: string }): string {
  return `state-${digestOf([owner, name])}`;
}
