export * from "./figures.ts";
export * from "./phrases.ts";
export * from "./summary.ts";
