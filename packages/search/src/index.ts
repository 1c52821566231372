export { type Advice, advise } from "./advise.ts";
export type { Boundary } from "./boundary.ts";
export { type Evidence, hasEvidence, hasEvidence as speaks, type Runs, type Tally } from "./evidence.ts";
export { History } from "./history.ts";
export { candidatesBetween, isMergeInto, mainPath, mergedBranches } from "./paths.ts";
export type { Posterior } from "./posterior.ts";
export { chanceOfLuck, passesToRuleOut, rateRuledOut } from "./rate.ts";
export * from "./steps/index.ts";
export { differInRate, type TwoRates, whichRate } from "./two-rates.ts";
