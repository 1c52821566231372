import type { Block } from "./blocks.ts";
import { matches } from "./lines.ts";

export type Polarity = "works" | "fails";

/** A stretch of a sentence that says at most one thing: that something works, or that it fails. */
export interface Clause {
  text: string;
  polarity?: Polarity;
}

const GOOD =
  /\b(work(s|ed|ing)?|fine|ok(ay)?|good|pass(es|ed|ing)?|succe\w+|correct(ly)?|as expected|fast(er)?|builds|compiles|(?<=\b(it|this|still) )(built|compiled)|(runs|ran)(?= (on|with|in|under))|fix(es|ed)|(re)?solve[sd]|removes|avoids|disappear\w*|(goes|went) away|gone|used to|possible|accept(s|ed)|can (compile|build|run)|(right|expected) (answer|result|value|output)s?|normal(ly)?|compiled(?= (in|on) ))\b|✅|✔/i;
const BAD =
  /\b(fail\w*|br(oke|oken|eaks?|eaking)|crash\w*|\w*errors?|erroring|garbage|miscompil\w+|abort\w*|bug(gy)?|bad|wrong|incorrect\w*|regress\w+|slow\w*|hangs?|segfault\w*|throws?|raises?|dies|stop(s|ped)|happens?|occurs?|appears?|reproduc(es?|ed|ible)|problems?|issues?|introduced|changed (?=in|with|since)\w+|affect\w+|illegal|misaligned|unexpected|nans?|reject\w+|worse|persists?|drop)\b|❌/i;
const CURED =
  /\b(fix(es|ed)|(re)?solve[sd]|removes|avoids|disappear\w*|absent|(goes|went) away|gone|work(s|ed)?[ -]?around)\b/i;
const NEGATION =
  /\b(not|no(?![-=])(?<!=no)|never|nothing|without(?= (any )?(issue|problem|error|break|crash|fail))|cannot|unable|unlike)\b/i;

const DENIED_GOOD = new RegExp(`${GOOD.source}|\\b(compile|build|run|link)\\b`, "i");
const TURN = /^(but|while|whereas|although|though|however|unlike|only (with|on|in|since|from))\b/i;
const CLAUSE_END = new RegExp(
  `[,;] |: (?=[a-z]+ [a-z]+ )|(?= \\()|(?<=\\)) |(?=\\b(?:and(?! including)|but|while|whereas|although|though|however|unlike)\\b)|` +
    "(?<=\\b(?:works|fails) \\w+ \\S*\\d) (?=(?:works|fails|breaks|crashes) )",
  "i",
);
/** In "[BUG] 12.2 works, 12.4 crashes", the label says nothing of 12.2. */
const LABEL_OF_TITLE =
  /^[#* ]*(\[(bug|regression)\]|(bug|regression|issue|problem)(?=\**:))[*: ]*(?=[^,;]*\b(work(s|ed)|fine|ok(ay)?|good|passe[sd])\b)/i;
const NOT_A_CLAIM =
  /^\W*(does|did|can|could|have|has|is|would) .*\?$|(\bnot|n't|\bnever) (yet )?(tried|tested|checked)|\b(would be|if (it|this)|will be|should be|hope\w*) (\w+ )?(good|nice|fixed|work)/i;

/** The post's sentences, each as its clauses. What others are quoted as saying is left out. */
export function sentencesOf(blocks: Block[]): Clause[][] {
  return blocks
    .filter(({ kind }) => kind === "prose")
    .flatMap(({ lines }) =>
      lines
        .filter((line) => !/^\s*>/.test(line))
        .join("\n")
        .split(/(?<![.,\w])\n|\n(?![a-z\d])|(?<=[.!?])(?<!\b(?:vs|e\.g|i\.e)\.)\s/),
    )
    .map((sentence) =>
      sentence
        .slice(0, 600)
        .replace(LABEL_OF_TITLE, "")
        .replace(/https?:\S+|[`*]/g, "")
        .replaceAll("\n", " "),
    )
    .filter((sentence) => sentence.trim() !== "")
    .map(clausesOf);
}

function clausesOf(sentence: string): Clause[] {
  const asserts = !NOT_A_CLAIM.test(sentence);
  let previous: Polarity | undefined;
  return sentence.split(CLAUSE_END).map((text) => {
    const polarity = asserts ? polarityOf(text.replaceAll("n't", " not"), previous) : undefined;
    previous = polarity ?? previous;
    return { text, polarity };
  });
}

function polarityOf(text: string, previous?: Polarity): Polarity | undefined {
  const negation = text.search(NEGATION);
  if (CURED.test(text)) return negation < 0 ? "works" : "fails";
  if (negation < 0) return BAD.test(text) ? "fails" : GOOD.test(text) ? "works" : undefined;

  // A negation reverses the meaning of the few words after it.
  const denied = text.slice(negation).split(" ").slice(0, 6).join(" ");
  const [bad, good] = [denied.search(BAD), denied.search(DENIED_GOOD)];
  if (bad >= 0 && (good < 0 || bad < good)) return "works";
  if (good >= 0 || BAD.test(text) || /no longer|anymore/i.test(text)) return "fails";
  // "It fails with A, but not with B."
  return GOOD.test(text) ? "works" : previous && opposite(previous);
}

export function isJudgement(word: string): boolean {
  return GOOD.test(word) || BAD.test(word);
}

export function opposite(polarity: Polarity): Polarity {
  return polarity === "works" ? "fails" : "works";
}

/** A clause's polarity. One with none takes that of its list: "A and B work", "it works with A and B". */
export function polarityAt(sentence: Clause[], index: number): Polarity | undefined {
  const own = sentence[index];
  if (!own || own.polarity) return own?.polarity;
  const start = sentence.slice(0, index).findLastIndex(({ polarity }) => polarity);
  const [before, after] = [sentence[start], sentence.slice(index).find(({ polarity }) => polarity)];
  const turns = sentence.slice(start + 1, index + 1).some(({ text }) => TURN.test(text));
  const listGoesOn = matches(/\d\S*( \S+)? ?$/, before?.text) && !matches(/\d (is )?[a-z]+ ?$/, before?.text);

  if (before?.polarity && turns) return after?.polarity ?? opposite(before.polarity);
  if (before && (listGoesOn || !after)) return before.polarity;
  // "It takes 2 ms with A, and is slower with B" says nothing of A.
  const speaksOfAnother =
    matches(/^\W*(and|but) (?!\S*\d).*\d\.\d/, after?.text) && own.text.split(" ").length > 5;
  return speaksOfAnother || matches(TURN, after?.text) ? undefined : after?.polarity;
}
