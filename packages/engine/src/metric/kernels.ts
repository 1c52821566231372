import {
  compilePattern,
  type JobRequest,
  type KernelFact,
  type MovedKernel,
  type Trial,
} from "@cubisect/model";
import { group, median, sort, sum } from "d3-array";
import { metricOf } from "./reading.ts";

type Facts = { name: string } & Partial<Record<KernelFact, number>>;

const FACTS: KernelFact[] = ["seconds", "launches", "registers", "spillBytes"];
const MOST_KERNELS = 10;

/** CCCL puts its version in a namespace, and nvcc a hash in the name of an anonymous one. */
const VERSIONED =
  /\d*(?:THRUST|CUB)_\w*?_NS(?:::)?|\d*CUB_\d+_SM(?:_\d+)+(?:::)?|\d*_V_\d+(?:_SM)?_\d+(?:::)?|\d*_GLOBAL__N__\w{8}/g;

/** The kernels that differ between the trials on two sides of a step, those that explain most of it first. */
export function movedKernels(request: JobRequest, before: Trial[], after: Trial[]): MovedKernel[] {
  const [old, now] = [kernelsOf(request, before), kernelsOf(request, after)];
  const gone = [...old].filter(([key]) => !now.has(key)).map(([, facts]) => facts);
  const come = [...now].filter(([key]) => !old.has(key)).map(([, facts]) => facts);
  const kept = [...now].flatMap(([key, facts]) =>
    old.has(key) ? compare(facts.name, old.get(key), facts) : [],
  );
  // If exactly one kernel went and one came, it was renamed.
  const formerly =
    gone.length === 1 && come.length === 1 && [...gone, ...come].every(isKernel) ? gone.pop() : undefined;
  const all = [
    ...kept,
    ...gone.map((facts) => compare(facts.name, facts, undefined)),
    ...come.map((facts) => compare(facts.name, formerly, facts)),
  ];

  const main = mainFact(request, all);
  const shift = (kernel: MovedKernel, fact = main) =>
    Math.abs((kernel[fact]?.to ?? 0) - (kernel[fact]?.from ?? 0));
  const total = sum(all, (kernel) => shift(kernel));
  const moved = (kernel: MovedKernel) => {
    if (main !== "seconds") return shift(kernel) > 0;
    // To exclude noise, the shift must be large both for the kernel's own time and for the whole step.
    const clear = shift(kernel) >= (request.minChange / 2) * (kernel.seconds?.from ?? 0);
    return clear && shift(kernel) > total / 20;
  };
  return sort(all.filter(moved), (kernel) => -shift(kernel)).slice(0, MOST_KERNELS);
}

export function unversioned(name: string): string {
  return name.replace(VERSIONED, "");
}

/** Copies and sets have names too. */
export function isKernel({ name }: { name: string }): boolean {
  return !name.startsWith("(mem");
}

function mainFact(request: JobRequest, kernels: MovedKernel[]): KernelFact {
  const { from } = metricOf(request);
  if (from.kind === "kernels") return from.fact;
  return kernels.some(({ seconds }) => seconds) ? "seconds" : "registers";
}

/** Copies and sets are listed with the kernels, unless the metric leaves them out. */
function kernelsOf(request: JobRequest, trials: Trial[]): Map<string, Facts> {
  const pattern = request.kernel ? compilePattern(request.kernel) : undefined;
  const { from } = metricOf(request);
  const hasTransfers = from.kind !== "kernels" || from.withTransfers;
  const picked = trials
    .flatMap(({ observation: { kernels, transfers = [] } }) =>
      hasTransfers ? [...kernels, ...transfers] : kernels,
    )
    .filter(({ name }) => !pattern || pattern.find(name) !== undefined)
    .map((one) => ({ ...one, seconds: one.warmSeconds ?? one.seconds }));
  const kernels = [...group(picked, ({ name }) => name)].map(([name, seen]): [string, Facts] => [
    unversioned(name),
    { name, ...Object.fromEntries(FACTS.map((fact) => [fact, median(seen, (one) => one[fact])])) },
  ]);
  return new Map(kernels);
}

/** A kernel that is on one side only has 0 of everything on the other. */
function compare(name: string, old: Facts | undefined, now: Facts | undefined): MovedKernel {
  const known = FACTS.filter((fact) => (old?.[fact] ?? now?.[fact]) !== undefined);
  return {
    name,
    ...Object.fromEntries(known.map((fact) => [fact, { from: old?.[fact] ?? 0, to: now?.[fact] ?? 0 }])),
  };
}
