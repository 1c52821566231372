import { type Language, required } from "@cubisect/model";
import { join, split } from "shlex";
import { matches } from "./lines.ts";
import { type Clause, opposite, type Polarity, polarityAt } from "./polarity.ts";
import { namesIn } from "./snippets.ts";

/** A compiler's or interpreter's command line, less all that belongs to the reporter's machine. */
export interface Invocation {
  language: Language;
  flags: string[][];
  sources: string[];
  arch?: string;
  /** Variables that it sets and arguments that it gives the script, which a job has no place for. */
  extras: string[];
  /** The position of its line. */
  at: number;
}

const TOOL =
  /(?<![\w.+-])(nvcc|nvc\+\+|g\+\+|clang\+\+|nvfortran|pgfortran|pgf90|gfortran|julia|python)(?:\.exe|-?[\d.]+| \+[\w.]+)?"? +(?=[\w./-])/;
const TAKES_VALUE =
  /^(-[oILlDUxetpgOm]|-X\w+|-arch|-code|-gencode|-ccbin|-std|-rdc|-isystem|-include|-maxrregcount|--(std|gpu-architecture|gpu-code|generate-code|output-file|compiler-options|ptxas-options|compiler-bindir|default-stream|threads|maxrregcount))$/;
const ARCH = /^(-arch|-code|-gencode|--gpu-architecture|--gpu-code|--generate-code)\b/;
const LOCAL =
  /^(-[ILocieEvV]$|-[IL].|-o.*\.|-M[DFT]?$|--?(ccbin|compiler-bindir|isystem|output-file|project|run|ptx|cubin|keep|version|help|color|dryrun|compile|forward-unknown|sysimage)\b)/;

const IN_PROSE: Partial<Record<Language, RegExp>> = {
  julia: /(?<![\w-])(?:(?:--)?(?:check-bounds|math-mode)=\w+|--(?:inline|threads|optimize)=\w+|-[Og]\d)/g,
  cuda: /(?<![\w-])(?:-Xptxas[ =]-\S*\w|-[GO]\d?\b|--?(?:std|rdc|maxrregcount|fmad|ftz|arch)=[\w+]+|--?(?:use_fast_math|expt-[\w-]+|extended-lambda|lineinfo)|-D[A-Z_]\w*(?:=\w+)?)/g,
  cpp: /(?<![\w-])(?:-O\d|-std=[\w+]+|-f[a-z-]{4,}|-D[A-Z_]\w*(?:=\w+)?)/g,
  fortran: /(?<![\w-])(?:-O\d|-(?:cuda(?:lib)?|acc|gpu|stdpar|mp|fast|Mcuda)\b(?:=[\w,]*\w)?)/g,
};

export function invocationsIn(lines: string[]): Invocation[] {
  return lines.flatMap((line, at) => {
    const found = TOOL.exec(line);
    if (!found) return [];
    const [head, tool] = [found[0], required(found[1], "The command's name")];
    const language = languageOfTool(tool);
    let text = line.slice(found.index + head.length);
    for (let next = at + 1; text.endsWith("\\") && next < at + 20; next++)
      text = text.slice(0, -1) + (lines[next] ?? "").replace(/^\s*(\/\/|#|>)/, "");
    const invocation = readArguments(wordsOf(text.replace(/(`|&&|[|;>]|\*\/|[.,:]( |$)).*/s, "")), language);
    const variables = line.slice(0, found.index).match(/\b[A-Z][A-Z_\d]{3,60}=[^\s`]*/g) ?? [];
    const run = /(?:&&|;) *\.\/\S+ +([^`&|;>]+)/.exec(text)?.[1]?.trim();
    const isCommand = invocation.sources.length + invocation.flags.length > 0 || invocation.arch;
    return isCommand
      ? [{ ...invocation, extras: [...variables, ...invocation.extras, ...(run ? [run] : [])], at }]
      : [];
  });
}

function languageOfTool(tool: string): Language {
  if (tool === "julia" || tool === "python") return tool;
  return tool.includes("f") ? "fortran" : tool.startsWith("nv") ? "cuda" : "cpp";
}

function wordsOf(text: string): string[] {
  try {
    return split(text);
  } catch {
    return text.split(/ +/);
  }
}

/** Reads a command's arguments, up to the first word that looks like the rest of a sentence. */
function readArguments(words: string[], language: Language): Omit<Invocation, "at"> {
  const invocation: Omit<Invocation, "at"> = { language, flags: [], sources: [], extras: [] };
  const interpreted = language === "julia" || language === "python";
  for (let at = 0, word = words[0]; word !== undefined; word = words[++at]) {
    if (!/^--?[A-Za-z]/.test(word)) {
      const [source] = namesIn(word.split("/").at(-1));
      if (source) invocation.sources.push(source);
      if (source && interpreted && words[at + 1]?.startsWith("-")) invocation.extras = words.slice(at + 1);
      if (source ? interpreted : !/\.(o|a|so)$/.test(word)) break;
      continue;
    }
    // Python's -m and -c run something other than the reproducer.
    if (language === "python" && /^-[mc]$/.test(word)) break;
    const hasValue =
      TAKES_VALUE.test(word) && (!/^-[gOpt]$/.test(word) || matches(/^(\d+|auto)$/, words[at + 1]));
    const flag = hasValue ? [word, words[++at] ?? ""] : [word];
    if (ARCH.test(word)) invocation.arch ??= archIn(flag.join(" "));
    else if (!LOCAL.test(word)) invocation.flags.push(word === "-dc" ? ["-rdc=true"] : flag);
  }
  return invocation;
}

function archIn(text: string): string | undefined {
  const number = /sm_(\d{2,3}[af]?)/.exec(text)?.[1] ?? /compute_(\d{2,3}[af]?)/.exec(text)?.[1];
  return number && `sm_${number}`;
}

/** The command's flags, and those that the prose says the bug needs. */
export function flagsFor(
  language: Language,
  command: Invocation | undefined,
  sentences: Clause[][],
): { flags: string; arch?: string } {
  const mentions = mentionsIn(sentences, language);
  const blamed = new Set(mentions.filter(({ polarity }) => polarity === "fails").map(({ flag }) => flag));
  const blamedKeys = new Set([...blamed].map(keyOf));
  // The command may be the one that works: "-O0 is fine, -O3 is not".
  const flags = (command?.flags ?? []).filter(
    (flag) => blamed.has(flag.join(" ")) || !blamedKeys.has(keyOf(flag.join(" "))),
  );
  const taken = new Set(flags.map((flag) => keyOf(flag.join(" "))));
  const neutral = command ? [] : mentions.filter(({ polarity }) => !polarity).map(({ flag }) => flag);
  let arch = command?.arch;
  for (const flag of [...blamed, ...neutral]) {
    if (taken.has(keyOf(flag))) continue;
    taken.add(keyOf(flag));
    if (ARCH.test(flag)) arch ??= archIn(flag);
    else flags.push(flag.split(" "));
  }
  return { flags: join(flags.flat().slice(0, 100)), arch };
}

/** A flag's name without its value, which is the same for two flags that set the same thing. */
function keyOf(flag: string): string {
  return flag.replace(/^--?|[= ].*|(?<=^-[Og])\d$/g, "");
}

function mentionsIn(sentences: Clause[][], language: Language): { flag: string; polarity?: Polarity }[] {
  return sentences.flatMap((sentence) =>
    sentence.flatMap(({ text }, index) =>
      [...text.matchAll(IN_PROSE[language] ?? /$^/g)].map((found) => {
        const flag = found[0].replace(/^(?!-)/, "--");
        const said = polarityAt(sentence, index);
        if (/\b(without|remov\w+|drop\w+|unless|omit\w*)( \S+){0,2} $/i.test(text.slice(0, found.index))) {
          return { flag, polarity: opposite(said ?? "fails") };
        }
        // "With -O3 it works on 12.4" clears the version, not the flag.
        return { flag, polarity: said === "works" && /\d\.\d/.test(text) ? undefined : said };
      }),
    ),
  );
}
