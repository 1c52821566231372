import type { Outcome } from "@cubisect/model";
import picocolors from "picocolors";

export type Paint = ReturnType<typeof picocolors.createColors>;

export function paintFor(colour: boolean): Paint {
  return picocolors.createColors(colour);
}

/** Users' text must not move the cursor or change the terminal's state. */
export function printable(text: string): string {
  return text.replace(/\r$/gm, "").replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "�");
}

export const OUTCOMES = {
  pass: { mark: "✓", word: "passes", colour: "green" },
  fail: { mark: "✗", word: "fails", colour: "red" },
  "other-failure": { mark: "!", word: "fails otherwise", colour: "yellow" },
  untestable: { mark: "?", word: "untestable", colour: "gray" },
} as const satisfies Record<Outcome, unknown>;

export function markOf(outcome: Outcome, paint: Paint): string {
  const { mark, colour } = OUTCOMES[outcome];
  return paint[colour](mark);
}

export function legendOf(outcomes: Outcome[]): string[] {
  return Object.entries(OUTCOMES)
    .filter(([outcome]) => outcomes.some((seen) => seen === outcome))
    .map(([, { mark, word }]) => `${mark} ${word}`);
}

/** Lines up cells in columns. Colour takes no room. */
export function columns(rows: string[][]): string[] {
  const widthOf = (cell: string) => cell.replace(/\p{Cc}\[\d+m/gu, "").length;
  const widths: number[] = [];
  for (const row of rows) {
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, widthOf(cell));
  }
  const padded = (cell: string, at: number) => cell + " ".repeat((widths[at] ?? 0) - widthOf(cell));
  return rows.map((row) => row.map(padded).join("  ").trimEnd());
}
