import { stripVTControlCharacters } from "node:util";

/** What is left of a message once all that varies between machines, runs and versions is taken out. */
export interface NormalizedMessage {
  /** The things that it is about: quoted names and identifiers, without namespaces or template arguments. */
  names: string[];
  /** The other words of the message. */
  words: string[];
}

const LONGEST_MESSAGE = 4000;

const VARYING: [RegExp, string][] = [
  [/[‘’“”`']/g, '"'],
  [/(\w)"(t|s)\b(?!")/g, "$1$2"],
  [/\((?:aka|declared at|declared implicitly)\b[^()]*\)|\{aka [^{}]*\}|\[with .*\]|\[-[Wf][\w=+-]+\]/g, " "],
  [/[;,]? ?\(?did you mean\b.*/gi, " "],
  [/\b(?:tmpxft_|__nv_|_GLOBAL__N_|_INTERNAL_|__cudaparm|tmp\.|jl_)[\w.$-]+/g, " "],
  [/\b_Z\w*(?:Ul|__nv_|_GLOBAL__N_|_INTERNAL_)\w*/g, " "],
  [/\b(_Z\w*?)\d+(?:THRUST|CUB)_\d+\w*?_NS/g, "$1"],
  [/(?<![\w.+~@-])[\w.+~@-]*(?:\/[\w.+~@-]+)+/g, " "],
  [/\b0x[0-9a-f]+\b|\b(?=[a-f]*\d)[0-9a-f]{7,}\b/gi, " "],
  [/#+\w*#\d+|#\d+/g, " "],
  [/\b(?:at |on )?line \d+|\b(?:block|thread|process|pid)\b:? ?[[(]?\d[\d, ]*[\])]?/gi, " "],
];

/** Different wordings of one error, by different compilers or their versions. */
const SYNONYMS: [RegExp, string][] = [
  [
    /has no (?:member|attribute|field)(?: named)?|no member named|is not a member of|no type named/g,
    "nomember",
  ],
  [
    /(?:was|has) not (?:been )?(?:declared|defined)|(?:is )?(?:not defined|undefined)|undeclared/g,
    "undefined",
  ],
  [/no instance of (?:overloaded function|function template|constructor)|no matching \w+/g, "nomatch"],
  [
    /matches the argument list|for call to|in this scope|\buse of\b|\b(?:identifier|symbol|reference)\b/g,
    " ",
  ],
  [/no such file or directory|(?:file )?not found|could not find/g, "missing"],
  [/static[_ ]assert(?:ion)?/g, "assertion"],
  [/\b(?:cannot|cant|can not|could not|couldnt|unable to)\b/g, "cannot"],
  [/\bfail(?:s|ed|ure|ures)?\b/g, "fail"],
];

const FILLER = new Set(
  "a an the is are was were be to of in on at for with from by and class struct namespace const void error fatal".split(
    " ",
  ),
);

const STATIC_ASSERTION =
  /static[_ ]assert(?:ion)? failed(?: due to requirement '.*?')?(?: with|:)? (?!due to)(.+)/;

const MISSING_FILE = /^(\S+): No such file|^cannot open source file "(\S+)"|^'(\S+)' file not found/;

/** Paths and numbers are left out, but not where they say which test failed. */
const TEST_NAME = /\bFAIL(?:ED)?[\]: ]+(?:[\w.-]+\/)+([\w.-]+)|\b(?:[Tt]est|TEST) #?(\d+)\b/g;

const IDENTIFIER = /_|[a-z][A-Z]|^[A-Za-z]+\d/;

export function normalizeMessage(message: string): NormalizedMessage {
  let text = stripVTControlCharacters(message.slice(0, LONGEST_MESSAGE));
  // The condition of a C assertion is source text, in which every number and operator counts.
  const condition = /Assertion [`'‘](.*)[`'’] failed/.exec(text)?.[1];
  if (condition) return { names: [condition.replace(/\s+/g, "")], words: ["assertion", "fail"] };
  // The message of a static assertion is source text too, however the compiler introduces it.
  const assertion = STATIC_ASSERTION.exec(text)?.[1]?.match(/\w+/g);
  if (assertion) return { names: [assertion.join("_")], words: ["assertion", "fail"] };

  const missing = MISSING_FILE.exec(text)?.slice(1).find(Boolean);
  if (missing) return { names: [missing.replace(/.*\//, "")], words: ["missing"] };

  const names = [...text.matchAll(TEST_NAME)].map(([, file, number]) => file ?? `test_${number}`);
  for (const [varying, replacement] of VARYING) text = text.replace(varying, replacement);
  text = withoutTemplateArguments(text).replace(/\b(?:\w+::|[A-Z]\w*\.(?=[A-Za-z_]))+/g, "");

  const prose = text
    .replace(/"([^"]*)"/g, (_, quoted: string) => {
      const bare = quoted.replace(/\b(?:const|struct|class|enum|void)\b|\(.*\)|[*&]/g, "").trim();
      if (/\s/.test(bare)) return ` ${bare} `;
      if (/[A-Za-z]/.test(bare)) names.push(bare);
      return " ";
    })
    .replace(/\b[A-Za-z_]\w*/g, (word) => {
      if (word === "static_assert" || !IDENTIFIER.test(word)) return word;
      names.push(word);
      return " ";
    });
  const canonical = SYNONYMS.reduce(
    (words, [synonyms, word]) => words.replace(synonyms, word),
    prose.toLowerCase(),
  );
  const words = (canonical.match(/(?<![\p{L}\d])\p{L}+/gu) ?? []).filter((word) => !FILLER.has(word));
  return { names: distinct(names), words: distinct(words) };
}

const GENERIC_WORDS = new Set(
  (
    "fail errors test tests check checks case cases suite some all one or more not did pass passed ok skipped total " +
    "out result results status summary overall run ran running while found occurred there see above log details " +
    "exit exited code with returned non zero command process child program aborted abort aborting exiting s ms sec " +
    "seconds segmentation fault core dumped killed signal terminated timeout timed after bus assertion exception"
  ).split(" "),
);

/** Whether a message says only that something failed: "2 of 9 tests failed", "Segmentation fault". */
export function isGeneric({ names, words }: NormalizedMessage): boolean {
  return (
    names.every((name) => /^(?:Assertion|Runtime)Error$|^SIG[A-Z]+$/.test(name)) &&
    words.every((word) => GENERIC_WORDS.has(word))
  );
}

/** Whether two messages are equal, or one only adds to the other. A different error replaces a name or a word. */
export function sameMessage(a: NormalizedMessage, b: NormalizedMessage): boolean {
  const termsOf = ({ names, words }: NormalizedMessage) =>
    distinct([...names.map((name) => name.toLowerCase()), ...words]);
  const { shared, fewer, more } = overlap(termsOf(a), termsOf(b));
  const sharesName = overlap(a.names, b.names).shared > 0;
  return shared === fewer && (shared === more || (shared > 1 && (sharesName || 2 * shared >= more)));
}

/** Whether two messages are about the same things in mostly the same words, as two compilers' would be. */
export function isReworded(a: NormalizedMessage, b: NormalizedMessage): boolean {
  const [names, words] = [overlap(a.names, b.names), overlap(a.words, b.words)];
  return (
    names.shared > 0 && names.shared === names.fewer && words.shared > 0 && 2 * words.shared >= words.fewer
  );
}

function overlap(a: string[], b: string[]) {
  const shared = a.filter((item) => b.includes(item)).length;
  return { shared, fewer: Math.min(a.length, b.length), more: Math.max(a.length, b.length) };
}

function distinct(items: string[]): string[] {
  return [...new Set(items)].sort();
}

/** Removes C++ template arguments and Julia's type parameters. */
function withoutTemplateArguments(text: string): string {
  const shorter = text.replace(/(?<=[\w:,(< ])<(?![ =])(?:[^<>]|->)*(?<!-)>|(?<=\w)\{[^{}]*\}/g, "");
  return shorter === text ? text : withoutTemplateArguments(shorter);
}
