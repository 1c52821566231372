/** One value that a program gave. A time is in seconds. */
export interface Figure {
  name: string;
  value: number;
  unit?: string;
}

/** How one tool's results are read. Each method gives nothing for what is not that tool's. */
export interface BenchmarkTool {
  fromJson?(json: unknown): Figure[];
  /** From the table that it prints, which has fewer digits. */
  fromTable?(stdout: string): Figure[];
}

const SECONDS = new Map([
  ["ns", 1e-9],
  ["us", 1e-6],
  ["ms", 1e-3],
  ["s", 1],
]);

export function figureOf(name: string, value: number, unit?: string): Figure {
  const scale = unit && SECONDS.get(unit.replace(/[µμ]/, "u"));
  return scale ? { name, value: value * scale, unit: "s" } : { name, value, unit };
}

/** Tools name their rates, and leave the unit unsaid. */
export function unitOfCounter(name: string): string | undefined {
  if (/bytes_per_second$/.test(name)) return "B/s";
  return /(items_per_second|item_rate)$/.test(name) ? "items/s" : undefined;
}
