import { type Candidate, InputError, type Range } from "@cubisect/model";

/** A part of a tag: a commit's hash, a run of numbers such as `24.04` or `2025-01-31`, or the text between those. */
interface Field {
  kind: "hash" | "numbers" | "text";
  text: string;
}

const HASH = /(?<=^g?|[^a-z\d]g?)((?=\d*[a-f])[a-f\d]{7,})(?![a-z\d])/;
const NUMBERS = /(\d+(?:[._-]\d+)*)/;

const natural = new Intl.Collator("en", { numeric: true }).compare;

/** The tags from one end to the other that are shaped like the ends, in natural order. */
export function tagsInSpan(name: string, all: string[], span: Extract<Range, { kind: "span" }>): string[] {
  const { old, new: newer } = span;
  const ends = [old, newer].filter((end) => end !== undefined);
  for (const end of ends) requireTag(name, all, end);
  const series = seriesOf(all, ends);
  if (!series) {
    throw new InputError(
      `The tags ${ends.join(" and ")} have no range, since they are not numbered alike. List the tags, old to new: A,B,C.`,
    );
  }
  const [first, last] = [old ? series.indexOf(old) : 0, newer ? series.indexOf(newer) : series.length];
  if (first > last) {
    throw new InputError(`The range ${old}..${newer} runs backwards. Write it old to new: ${newer}..${old}.`);
  }
  return series.slice(first, last + 1);
}

/** The tags of a list, each with those of its series that the list leaves out before it. */
export function tagsInList(all: string[], listed: string[]): Candidate[] {
  return [...new Set(listed)].map((id, position, tags) => {
    const before = tags[position - 1];
    const series = before && seriesOf(all, [before, id]);
    if (!series) return { id };
    const [from, to] = [series.indexOf(before), series.indexOf(id)];
    const between = series.slice(Math.min(from, to) + 1, Math.max(from, to));
    return { id, leftOut: between.filter((tag) => !tags.includes(tag)) };
  });
}

export function requireTag(name: string, all: string[], tag: string): void {
  if (all.includes(tag)) return;
  const alike = seriesOf(all, [tag]);
  const sorted = alike && alike.length > 1 ? alike : [...all, tag].sort(natural);
  const at = sorted.indexOf(tag);
  const nearest = [sorted[at - 1], sorted[at + 1]].filter(Boolean);
  const hint =
    nearest.length > 1 ? ` The nearest are ${nearest.join(" and ")}.` : ` The nearest is ${nearest}.`;
  throw new InputError(`${name} has no tag ${tag}.${nearest.length > 0 ? hint : ""}`);
}

/**
 * The ends and the tags that are shaped like one of them, in natural order. Numbers in which the ends agree name a
 * variant, as in `ubuntu22.04`, and must stay. Gives nothing where the ends differ in their text, or have no order.
 */
function seriesOf(all: string[], ends: string[]): string[] | undefined {
  const split = ends.map(fieldsOf);
  const texts = split.map((fields) =>
    fields.map(({ kind, text }) => (kind === "text" ? text : "#")).join(""),
  );
  if (new Set(texts).size > 1) return undefined;
  const [one, other] = split;
  if (!one) return undefined;
  const moving = other ? one.filter(({ text }, at) => text !== other[at]?.text) : movingIn(one);
  if (moving[0]?.kind === "hash" || (!other && moving.length === 0)) return undefined;

  const places = moving.map((field) => one.indexOf(field));
  const shapes = split.map((fields) =>
    fields.map((field, at) => patternOf(field, places.includes(at))).join(""),
  );
  const shape = new RegExp(`^(${shapes.join("|")})$`);
  return [...new Set([...all.filter((tag) => shape.test(tag)), ...ends])].sort(natural);
}

/** With one end only, numbers that follow a word, as in `py3`, are taken for its variant unless it has no others. */
function movingIn(fields: Field[]): Field[] {
  const numbers = fields.filter(({ kind }) => kind === "numbers");
  const followsWord = (field: Field) => {
    const before = fields[fields.indexOf(field) - 1];
    return before !== undefined && /[a-z]$/i.test(before.text) && !/(^|[._-])v$/i.test(before.text);
  };
  const free = numbers.filter((field) => !followsWord(field));
  return free.length > 0 ? free : numbers.slice(0, 1);
}

function patternOf({ kind, text }: Field, isMoving: boolean): string {
  if (kind === "hash") return "[a-f\\d]{7,}";
  const literal = text.replaceAll(".", "\\.");
  return isMoving ? literal.replace(/\d+/g, "\\d+") : literal;
}

function fieldsOf(tag: string): Field[] {
  // A split by a pattern with one group gives the matches at odd positions.
  const numbersIn = (part: string): Field[] =>
    part.split(NUMBERS).map((text, at) => ({ kind: at % 2 ? "numbers" : "text", text }));
  return tag
    .split(HASH)
    .flatMap((text, at): Field[] => (at % 2 ? [{ kind: "hash", text }] : numbersIn(text)))
    .filter(({ text }) => text);
}
