import { sort } from "d3-array";
import { distance } from "fastest-levenshtein";

const MOST_NAMES = 5;
const LONGEST_NAME = 300;

/** The names that a mistyped one most likely meant. One that holds it, or is held in it, comes first. */
export function nearestNames(wanted: string, names: string[]): string[] {
  const plain = (name: string) => name.slice(0, LONGEST_NAME).toLowerCase();
  const typed = plain(wanted);
  return sort(
    new Set(names),
    (name) => !(plain(name).includes(typed) || typed.includes(plain(name))),
    (name) => distance(typed, plain(name)),
  ).slice(0, MOST_NAMES);
}
