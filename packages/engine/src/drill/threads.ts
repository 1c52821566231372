import type { SanitizerReport } from "@cubisect/model";
import { listed } from "@cubisect/wording";

const MAX_NAMED = 4;

/** Which threads made a fault, in words. Each run lists its reports at one place in the code. */
export function threadPattern(runs: SanitizerReport[][]): string | undefined {
  const named = runs.map((reports) => [
    ...new Set(reports.flatMap(({ thread }) => (thread ? nameOf(thread) : []))),
  ]);
  const all = [...new Set(named.flat())];
  const [first] = all;
  if (!first) return undefined;
  if (all.length === 1) return `thread ${first}${blockOf(runs.flat())}`;
  const isSteady = all.some((name) => named.every((names) => names.includes(name)));
  if (!isSteady && named.every((names) => names.length <= MAX_NAMED)) return "a different thread each time";

  const indices = all.map(Number).sort((a, b) => a - b);
  const low = Math.min(...indices);
  const step = (Math.max(...indices) - low) / (indices.length - 1);
  const isRegular = indices.every((index, at) => index === low + at * step);
  if (isRegular && step === 1) return `threads ${low} to ${indices.at(-1)}${blockOf(runs.flat())}`;
  if (isRegular && step === 2 && low < 2) return `every ${low === 1 ? "odd" : "even"} thread`;
  if (isRegular && indices.length > 2) return `one thread in ${step}, from thread ${low}`;
  const inOrder = indices.some(Number.isNaN) ? all : indices.map(String);
  const rest = all.length > MAX_NAMED ? [`${all.length - MAX_NAMED} more`] : [];
  return `threads ${listed([...inOrder.slice(0, MAX_NAMED), ...rest])}`;
}

function nameOf([x, y, z]: [number, number, number]): string {
  return y === 0 && z === 0 ? String(x) : `(${x}, ${y}, ${z})`;
}

function blockOf(reports: SanitizerReport[]): string {
  const blocks = [...new Set(reports.flatMap(({ block }) => (block ? nameOf(block) : [])))];
  if (blocks.length > 1) return " of several blocks";
  return blocks[0] && blocks[0] !== "0" ? ` of block ${blocks[0]}` : "";
}
