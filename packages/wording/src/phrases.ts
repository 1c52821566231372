import { type Axis, type Failure, type Observation, shortName, type Verdict } from "@cubisect/model";

export const VERDICT_TITLES: Record<Verdict["kind"], string> = {
  regression: "Regression",
  fix: "Fix",
  "always-fails": "Fails",
  "never-fails": "No failure",
  "no-change": "No change",
  mixed: "Mixed",
  inconclusive: "Inconclusive",
};

const CANDIDATE_NOUNS: Record<Axis["kind"], string> = {
  image: "image",
  toolkit: "toolkit",
  package: "release",
  lockfiles: "environment",
  commit: "commit",
  flags: "flag set",
  gpu: "GPU",
};

/** Ends the text with exactly one mark of punctuation. */
export function sentence(text: string): string {
  const trimmed = text.trim().replace(/[.:;,]+$/, "");
  return /[!?…]$/.test(trimmed) ? trimmed : `${trimmed}.`;
}

/** "a, b and c". */
export function listed(items: string[]): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}

/** "1 trial", "2,000 trials". */
export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A number of an axis's candidates: "1 commit", "12 toolkits". */
export function counted({ kind }: Pick<Axis, "kind">, count: number): string {
  return plural(count, CANDIDATE_NOUNS[kind]);
}

/** "conda:cccl" → "cccl". */
export function withoutEcosystem(name: string): string {
  return name.replace(/^\w+:/, "");
}

/** "toolkit 12.4.99", "cccl 2.7.0", "commit 2807156a". */
export function named(axis: Pick<Axis, "name">, candidate: string): string {
  return `${withoutEcosystem(axis.name)} ${shortName(candidate)}`;
}

/** What a verdict about all candidates must add where an end of the range could not be tested. */
export function beyond(lacksOlder: boolean, lacksNewer: boolean): string {
  const sides = [...(lacksOlder ? ["older"] : []), ...(lacksNewer ? ["newer"] : [])];
  return sides.length > 0 ? ` (nothing ${sides.join(" or ")} gave evidence)` : "";
}

/** What the reproducer does, as in "It fails to build". */
export function failing(failure: Pick<Failure, "stage" | "kind"> | undefined): string {
  if (failure?.kind === "output") return "prints something else";
  if (failure?.kind === "match") return "prints the pattern";
  if (failure?.stage === "setup") return "fails to set up";
  return failure?.stage === "build" ? "fails to build" : "fails";
}

/** " in 11 of 40 runs", or nothing where every run failed. */
export function howOften(rate: Verdict["rate"]): string {
  return rate && rate.failures < rate.runs ? ` in ${rate.failures} of ${rate.runs} runs` : "";
}

/** What the check of a dependency showed, if it was checked. */
export function causeLabel(isCause: boolean | undefined): string | undefined {
  if (isCause === undefined) return undefined;
  return isCause ? "(the cause)" : "(not the cause)";
}

/** "fix.patch did not apply", where a trial's candidate did not take every patch. */
export function unappliedPatches({ patches = [] }: Observation): string | undefined {
  const names = patches.filter(({ applied }) => !applied).map(({ name }) => name);
  return names.length > 0 ? `${listed(names)} did not apply` : undefined;
}
