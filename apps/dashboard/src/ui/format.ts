import { plural } from "@cubisect/wording";

/** How long something took, or how long ago it was. */
export function duration(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 60) return `${Number(seconds.toPrecision(2))} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 2 * 86_400) return `${Number((seconds / 3600).toPrecision(2))} h`;
  return plural(Math.floor(seconds / 86_400), "day");
}

/** "illegal-address" → "Illegal address". */
export function capitalised(words: string): string {
  return words.charAt(0).toUpperCase() + words.slice(1).replaceAll("-", " ");
}
