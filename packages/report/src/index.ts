export { formatMetric, roughly } from "@cubisect/wording";
export { bothSides, commandLine } from "./command-line.ts";
export { matrixCsv } from "./csv.ts";
export { inspectionText } from "./inspection.ts";
export { type MarkdownLinks, markdown, markdownOf } from "./markdown.ts";
export { columns, type Paint, paintFor, printable } from "./style.ts";
export { stripLines, terminalText } from "./terminal.ts";
export { trialLine, trialName } from "./trial-line.ts";
