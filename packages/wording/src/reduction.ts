import {
  type Axis,
  type Change,
  type Failure,
  type Files,
  type JobRequest,
  type Reduced,
  shortName,
} from "@cubisect/model";
import type { Fact } from "./document.ts";
import { failing, named, plural, sentence } from "./phrases.ts";
import { code } from "./spans.ts";

interface Difference {
  axis: Pick<Axis, "name">;
  change: Pick<Change, "kind" | "from" | "to">;
  failure?: Failure;
}

export function reductionSummary(
  { files, metric }: Pick<JobRequest, "files" | "metric">,
  reduced: Reduced,
  { axis, change: { kind, from, to }, failure }: Difference,
): string {
  const [before, after] = [files, reduced.files].map(sizeOf);
  const size = before === after ? `The reproducer stays at ${before}` : `Reduced from ${before} to ${after}`;
  const [good, bad] = kind === "regression" ? [from, to] : [to, from];
  const sides = `${named(axis, bad)} than with ${shortName(good)}`;
  if (metric) return sentence(`${size}. Its ${metric} is still worse with ${sides}`);
  if (failure?.kind === "output") return sentence(`${size}. It still prints something else with ${sides}`);
  return sentence(
    `${size}. It still ${failing(failure)} with ${named(axis, bad)}, and not with ${shortName(good)}: ${failure?.message}`,
  );
}

export function reducedFact({ files, binaryFiles = {}, flags, minimal, checked }: Reduced): Fact {
  const names = Object.keys({ ...files, ...binaryFiles }).flatMap((name, at) => [
    at > 0 ? ", " : "",
    code(name),
  ]);
  const withFlags = flags === undefined ? [] : flags ? [", with ", code(flags)] : [", with no flags"];
  return {
    topic: "reduced",
    label: "Reduced",
    lines: [[...names, ...withFlags]],
    aside: [checked ? "checked afresh" : minimal ? "not checked afresh" : "the best so far"],
    files,
  };
}

function sizeOf(files: Files): string {
  const texts = Object.values(files);
  const lines = texts.flatMap((text) => text.split("\n")).filter((line) => line.trim()).length;
  const bytes = new TextEncoder().encode(texts.join("")).length;
  return `${plural(lines, "line")} (${plural(bytes, "byte")})`;
}
