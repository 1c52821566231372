import { Scanner } from "./scanner.ts";

/** `unsure` could be either code or text, and takes the kind of the lines around it. */
export type LineKind = "blank" | "prompt" | "command" | "output" | "code" | "prose" | "unsure";

/** Patterns see only this many columns of a line. That is enough to classify it, and it bounds their cost. */
export const COLUMNS = 400;

/** Tests text that may be absent, such as the line after the last one. */
export function matches(pattern: RegExp, text: string | undefined): boolean {
  return text !== undefined && pattern.test(text);
}

export const PROMPT = /^\s*(julia>|>>>|In \[\d+\]:)( |$)/;
const SHELL_PROMPT =
  /^\s*(\([\w./-]+\) )?([$%❯➜] |\[?[\w.-]+@[\w.-]+[: ][^$#%]{0,120}[$#%] |(PS )?[A-Z]:\\[^>]{0,120}> ?|# (?=(cat|nvcc|compute-sanitizer) [\w-]+[.= ]|\.\/))/;
const COMMAND =
  /^\s*(\.\/\w|\S*\b(nvcc|nvc\+\+|nvfortran|gfortran|g\+\+|julia|python3?|compute-sanitizer) +(-+[a-zA-Z]|\S+\.[a-z]\w*( |$))|cat +(>|<<)|(pip3?|conda) install |git clone |nvidia-smi$)/;

const OUTPUT = [
  /^(ERROR|WARNING|Stacktrace|Traceback \(most|Segmentation fault|Aborted \(|terminate called|In file included)\b(?! *=)/,
  /^([\w.]+\.)?\w*(Error|Exception|Warning): /,
  /^(\S+: )?(ptxas|nvcc|nvlink|cicc|collect2|error|warning|fatal error)( +(info|error|fatal|warning))? *:/,
  /^\S+\.\w+(\(\d+\)|:\d+(:\d+)?): /,
  /^(={5,} |\d+: [A-Za-z]|[┌│└] |\[ (Info|Warning):|Out\[\d+\]|\(\S+\) pkg>|\[\d+\] [\w#])/,
  /^\d+(-element|×\d+\S*) \S/,
  /^[\d.]+ ([mµμn]?s|seconds) \([\d.]+ (\w+ )*allocations?: /,
  /^(tensor|array)\(\[? *\[* *-?\d/,
  /^(\[pip3?\] )?[\w.-]+==\d[\w.+]*$/,
  /^(Julia Version \d|Status `|CUDA (runtime|toolkit|driver) \d|Cuda compilation tools|Collecting environment|[+|][-=]{10})/,
];

const STATEMENT = [
  /^#\s*(include\b|define |pragma |if|else$|elif |endif|undef )/,
  /^(using|import) [\w.]+( as \w+)?((,|:) *[\w.@!]+( as \w+)?)*[,;]?$/,
  /^from [\w.]+ import /,
  /^(def|class|function|macro|(mutable )?struct|union|enum|namespace) [\w.!]+ *([({:]|<:|$)/,
  /^(end|else|begin|let|try|catch|finally|return|break|continue|pass|contains|implicit none):?$/,
  /^(end ?(do|if|module|program|subroutine|function|type|interface)|program|module|subroutine|use)( +\w+)?( *[,(].*)?$/i,
  /^(call \w+|do \w+ *=|(integer|real|logical|complex|character|type|double precision)\b.*::|attributes\(|print *\*|write *\()/i,
  /^((integer|real|logical|complex)(\(\w+\)|\*\d+)? +\w+(\(.*\))?(, *\w+(\(.*\))?)*|implicit none)$/i,
  /^(template *<|__(global|device|host)__ \w+ \S)/,
];

const MARKUP = /`.*`|^([-*>•]|\d+[.)]) |^v?\d+\.\d[\d.]* [a-z]|^\*\*|^<\/?[a-z]+[ >]|^!?\[.*\]\(|https?:\/\//;

const KEYWORD = new Set(
  `if elif elseif else for while in is not and or as with return assert raise del lambda yield global local const
  let do where isa end then async await except import from unsigned int long short char float double void bool auto
  static inline extern constexpr struct class typename typedef using function call`.split(/\s+/),
);
const SMALL_WORD =
  /\b(the|an?|I|it|this|that|to|of|on|my|we|but|when|was|are|be|have|has|get|gives) [A-Za-z]{2}/i;

/** Classifies a line without looking at its neighbours. */
export function kindOf(whole: string): LineKind {
  const line = whole.slice(0, COLUMNS).trim();
  if (line === "") return "blank";
  if (PROMPT.test(line)) return "prompt";
  if (SHELL_PROMPT.test(line) || COMMAND.test(line)) return "command";
  if (OUTPUT.some((pattern) => pattern.test(line))) return "output";
  if (/^(\/[/*]|#!|#=|"""|!(?!\[))/.test(line)) return "code";

  const bare = new Scanner().read(line.replace(/\s(\/\/|!) .*/, ""));
  if (STATEMENT.some((pattern) => pattern.test(bare || line))) return "code";
  // A line that starts with # may be a comment in a script or a heading in Markdown.
  if (bare === "") return "unsure";
  return MARKUP.test(bare) ? "prose" : kindByWords(bare);
}

function kindByWords(bare: string): LineKind {
  const pairs = wordPairs(bare);
  const readsAsProse = SMALL_WORD.test(bare);
  if (/[;{}]$/.test(bare)) return pairs >= 4 && readsAsProse && !bare.includes("(") ? "prose" : "code";
  // A Julia macro such as @cuda is followed by code, and a mention such as @name by a sentence.
  if (/(^|= )([\w.]+\.)?@\w/.test(bare))
    return /[-+*(=[≈]|begin$|^@[\w.]+$/.test(bare) && !readsAsProse ? "code" : "prose";
  if (/^(else ?)?if *\(/i.test(bare) && !readsAsProse) return "code";
  if (
    pairs === 0 &&
    /^[^:]*[=(]|^(if|for|while|with|return|assert|except|elif|del) |^[\w.]+\[|^\w+ *::?.*=/.test(bare)
  ) {
    return /^(\S+\.\w+ \(|[A-Z][a-z]+ (\(|[a-z]))|\D[.?]$/.test(bare) ? "prose" : "code";
  }
  // A C declaration whose brace or further parameters are on the next line.
  if (/^[\w:<>*& ]+\w\(.*[,()]$/.test(bare) && !readsAsProse) return "unsure";
  return pairs > 0 || /^[A-Z]|[.:?!]$|^\S+\.\w+$|[\u3000-\uffff]/.test(bare) ? "prose" : "unsure";
}

/** Counts adjacent words with only a space between. In code, one of such a pair is nearly always a keyword. */
function wordPairs(bare: string): number {
  const pairs = [...bare.matchAll(/((?<![\p{L}\w])[\p{L}\w]+|\))(?= +(\p{L}[\p{L}\w]*))/gu)];
  return pairs.filter((pair) => !pair.slice(1).some((word) => KEYWORD.has(word))).length;
}
