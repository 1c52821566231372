import type { Trial } from "@cubisect/model";

/** A trial, with the position of its candidate. */
export interface Entry {
  position: number;
  trial: Trial;
}
