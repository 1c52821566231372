import type { Edit } from "../draft.ts";
import { calls } from "./calls.ts";
import { expressions } from "./expressions.ts";
import { fortranBlocks } from "./fortran.ts";
import type { PassInput } from "./pass.ts";
import { files, flags, lines } from "./plain.ts";
import { imports, statements } from "./statements.ts";

export interface Pass {
  editsOf(input: PassInput): Edit[];
  /** Whether an edit that failed is tried again after other passes, which may have removed what needed it. */
  retries: boolean;
}

/** From coarse to fine. */
export const PASSES: Pass[] = [
  { editsOf: files, retries: true },
  { editsOf: statements, retries: true },
  { editsOf: imports, retries: true },
  { editsOf: fortranBlocks, retries: true },
  { editsOf: lines, retries: true },
  { editsOf: flags, retries: true },
  { editsOf: expressions, retries: false },
  { editsOf: calls, retries: true },
];
