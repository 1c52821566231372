export { COMPARISON_COLUMNS } from "./comparisons.ts";
export * from "./diagnosis.ts";
export * from "./document.ts";
export * from "./figures.ts";
export * from "./phrases.ts";
export * from "./present.ts";
export * from "./reading.ts";
export { reductionSummary } from "./reduction.ts";
export * from "./summary.ts";
