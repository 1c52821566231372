import { InputError } from "./errors.ts";

/** The names of the two files in `--lockfiles OLD,NEW`, or none where it is not given. */
export function lockfilesOf(option: string | undefined): string[] {
  if (option === undefined) return [];
  const names = option.split(",").map((name) => name.trim());
  if (names.length !== 2 || names.includes("") || names[0] === names[1]) {
    throw new InputError("--lockfiles takes two different files, the old environment first: OLD,NEW.");
  }
  return names;
}
