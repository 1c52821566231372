import { quote } from "shlex";

/** Each folder of the sandbox, with the variable that holds its place in a script. The first that fits is taken. */
const PLACES: Record<string, string> = {
  "/cubisect/toolkit/prefix": "$toolkit",
  "/cubisect/cuda/lib": "$toolkit/lib64",
  "/cubisect/cuda": "$toolkit",
  "/cubisect/driver-stub": "$toolkit/$target/lib/stubs",
  "/cubisect/packages/prefix": "$work/packages",
  "/cubisect/checkout": "$work/checkout",
  "/cubisect/build": "$work/build",
  "/cubisect/work": "$work/run",
  "/cubisect/reproducer": "$here/reproducer",
  "/cubisect/data": "$CUBISECT_DATA",
};
const PLACE = `(?:${Object.keys(PLACES).join("|")})(?![\\w.-])`;
const VARIABLE = String.raw`\$CUBISECT_\w+|\$\{CUBISECT_\w+\}`;

const LINE_LENGTH = 100;

/** One word of a command, quoted, with the sandbox's folders replaced by the script's. */
export function word(text: string): string {
  return spliced(text, new RegExp(`(${PLACE})`));
}

/** A word of `--args` or `--env`, in which cubisect's own variables are expanded too. */
export function inputWord(text: string): string {
  return spliced(text, new RegExp(`(${PLACE}|${VARIABLE})`));
}

function spliced(text: string, special: RegExp): string {
  const parts = text
    .split(special)
    .map((part, at) => (at % 2 ? `"${PLACES[part] ?? part}"` : part && quote(part)));
  return parts.join("") || "''";
}

/** A command from words that are quoted already, on as many lines as it takes. */
export function wrapped(words: string[]): string {
  const lines: string[] = [];
  for (const next of words) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + next.length < LINE_LENGTH)
      lines[lines.length - 1] = `${last} ${next}`;
    else lines.push(next);
  }
  return lines.join(" \\\n  ");
}

/** Users' text cannot end the comment. */
export function comment(text: string): string {
  return `# ${text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .slice(0, 300)}`;
}

/** Puts folders, which may name the script's variables, in front of a search path. */
export function prepend(name: string, folders: string[]): string {
  return `export ${name}="${folders.join(":")}\${${name}:+:$${name}}"`;
}
