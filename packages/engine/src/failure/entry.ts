import type { Trial } from "@cubisect/model";
import { isFailure } from "./outcome.ts";

/** A trial, with the position of its candidate. */
export interface Entry {
  position: number;
  trial: Trial;
}

export function isFailing({ trial }: Entry): boolean {
  return isFailure(trial);
}
