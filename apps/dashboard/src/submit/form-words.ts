import { flagOf, type JobOptions } from "@cubisect/model";
import { CONTROLS } from "./controls.ts";

/** The options that have fields of their own making. Its type makes sure that the form has every option. */
const OTHER_LABELS: Record<Exclude<keyof JobOptions, keyof typeof CONTROLS>, string> = {
  toolkit: "CUDA toolkit",
  package: "Package",
  lockfiles: "Lockfiles",
  patch: "Patches",
  language: "Language",
  entry: "Entry",
  stdin: "The program's standard input",
  match: "Pattern",
  outputChanges: "Output that differs from the old end's",
  sanitize: "A compute-sanitizer finding",
  metric: "Metric",
};

const LABEL_OF_FLAG = new Map([
  ...Object.entries(CONTROLS).map(([option, { label }]) => [flagOf(option), label] as const),
  ...Object.entries(OTHER_LABELS).map(([option, label]) => [flagOf(option), label] as const),
]);

/** What a message quotes is the user's text, or a command: text in quotes, further lines, and flags that do not split. */
const QUOTED = /("[^"\n]*"|`[^`\n]*`|\n.*|(?<=stray backslash: ).*)/s;

/** Words for a command line, and what stands for them in the form. */
const PHRASES: [RegExp, string][] = [
  [/Choose with --entry, as in .*/, "Choose one under --entry."],
  [/--flags twice/, "two lines of --flags"],
  [/\b(?:Pass|Add) (?=--)/g, "Set "],
  [/\b(?:pass|use(?= --[a-z-]+=)) (?=--)/g, "set "],
  [/, as in --[a-z-]+ A,B/, ", as in A,B"],
  [/^run (?=tests )/, "“Run once” "],
  [/^compare /, "A comparison "],
  [/^reduce /, "A reduction "],
];

/** A message of the service, with the form's labels in place of the command line's options. */
export function inFormWords(message: string): string {
  return message
    .split(QUOTED)
    .map((part, index) => (index % 2 === 0 ? reworded(part) : part))
    .join("");
}

function reworded(text: string): string {
  return PHRASES.reduce((sofar, [phrase, words]) => sofar.replace(phrase, words), text).replace(
    /(?<!\S)(--[a-z-]+)(?:=| ((?:NAME@)?(?:OLD\.\.NEW|OLD,NEW|A,B)))?/g,
    (whole, flag, shape) => {
      const label = LABEL_OF_FLAG.get(flag);
      if (!label) return whole;
      return `“${label}”${shape ? ` as ${shape}` : whole.endsWith("=") ? " to " : ""}`;
    },
  );
}
