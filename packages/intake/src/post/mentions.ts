import { required } from "@cubisect/model";
import { type Hint, hintAt } from "./hint.ts";
import { type Context, majorOf, mayHave, ownerNamed, ownersOf } from "./packages.ts";
import { isDumpLine } from "./setup.ts";

/** A version that a post names. */
export interface Mention {
  /** `toolkit`, or a package's id. */
  of: string;
  /** As it is written, but for a `v` before it and the name of a build after it. */
  version: string;
  /** A dump lists all that is installed, and a writer names what matters. */
  place: "prose" | "dump";
  hint?: Hint;
  /** The post does not say what it is a version of. */
  isBare?: boolean;
  /** It follows another in a list, so the same is said of both. */
  isListed?: boolean;
}

type Installed = Pick<Mention, "of" | "version">;

const MAX_MENTIONS = 200;

const VERSION =
  /(?<![\d.])(?<![A-Za-z_](?<!\bv|torch|triton|jax|cuda|cupy|julia))(v?)(\d{1,4}(?:\.\d{1,3}){1,2}(?:[-.]?(?:rc|beta|alpha|dev|post|a|b)\.?\d+)*|(?<=\bv|(?:CUDA|CTK|nvcc|CuPy) )\d{1,2})(?:\.[x*]|\+[\w.]*\w|cu\d+)?(?![\w%]|\.\d| ?(?:[mµμun]?s|sec\w*|min\w*|[KMGT]i?B|[GT]FLOPS|times|[x×%])(?!\w))/gi;
const FILLER = /^(v|versions?|releases?|ver|from|to|the|of|is|was|at|nightly|e\.g\.,?|[\d.]+\))$/i;
const BEFORE_VERSION =
  /(\b(with|in|on|to|from|since|and|or|than|then|under|until|through|between|before|after|using|tried|version|release|vs\.?)|^|[,:(>→|-])\s*$/i;

interface Found extends Pick<Mention, "version" | "hint" | "isListed"> {
  /** What the word before it names, and the last thing that its sentence has named. */
  named: string | null | undefined;
  after?: Found;
  /** The last package that its sentence has spoken of, with or without a version. */
  topic?: string;
  /** The word before it looks like the name of something that is not known. */
  isForeign: boolean;
  /** It stands where a version would. */
  isIntroduced: boolean;
}

/** The versions in these sentences that could be bisected, with those of the dumps, each with its likeliest owner. */
export function mentionsOf(sentences: string[], dumped: Installed[], context: Context): Mention[] {
  const found: Found[] = [];
  for (const sentence of sentences)
    if (found.length < MAX_MENTIONS) found.push(...foundIn(sentence, context));
  const known = [
    ...dumped,
    ...found.flatMap(({ named, version }) => (named ? [{ of: named, version }] : [])),
  ];
  const owners = ownersOf(context);
  const written = found.flatMap((one): Mention[] => {
    const { named, version, hint, isListed } = one;
    const of = named === undefined ? likeliestOwner(one, owners, known) : named;
    // "v0.x" names no release, where "CuPy 13" does.
    return of && (version.includes(".") || mayHave(of, version))
      ? [{ of, version, place: "prose", hint, isListed, isBare: named === undefined }]
      : [];
  });
  return [...written, ...dumped.map((one): Mention => ({ ...one, place: "dump" }))];
}

/** The versions that commands install and that output names: `pip install torch==2.4.0`, `/usr/local/cuda-12.4/bin`. */
export function versionsInOutput(lines: string[], context: Context): Installed[] {
  const telling = lines.filter((line) =>
    /\binstall |\badd\b|cuda-\d[\d.]*\/bin|julia \+|^\W*[\w.-]+( version)?[ :=]+v?\d+\.\d/i.test(line),
  );
  // A script that prints `__version__` leaves a line with nothing else on it.
  const [main] = ownersOf(context);
  const alone = lines
    .flatMap(
      (line) => /^v?["']?(\d+\.\d+\.\d+(?:\.dev\d+|(?:a|b|rc)\d+)?)(\+[\w.]+)?["']?$/.exec(line)?.[1] ?? [],
    )
    .flatMap((version) => (main && mayHave(main, version) ? [{ of: main, version }] : []));
  const withNames = telling
    .filter((line) => !isDumpLine(line))
    .slice(0, MAX_MENTIONS)
    .flatMap((line) =>
      foundIn(line.replace(/\[\w+\]|",? *version *= *"|(?<=cuda)-|(?<=julia )\+/g, " "), context),
    )
    .flatMap(({ named, version }) => (named ? [{ of: named, version }] : []));
  return [...withNames, ...alone.slice(0, MAX_MENTIONS)];
}

function foundIn(written: string, context: Context): Found[] {
  const sentence = written.replace(/https?:\S+/g, "");
  let after: Found | undefined;
  return [...sentence.matchAll(VERSION)].map(({ 1: prefix, 2: number, index }) => {
    const version = required(number, "The version's number");
    const before = sentence.slice(0, index);
    const words = before.split(/[^\w.+-]+/).filter((one) => one && !FILLER.test(one));
    const word = /[|,;]\s*$/.test(before) ? "" : (words.at(-1)?.replace(/-$/, "") ?? "");
    const found: Found = {
      version,
      hint: hintAt(sentence, index),
      named: ownerNamed(word, version, context),
      after,
      topic: words
        .slice(-8)
        .flatMap((one) => (/^cuda$/i.test(one) ? [] : (ownerNamed(one, version, context) ?? [])))
        .at(-1),
      isForeign:
        /^[A-Z]\w+$/.test(word) &&
        words.length > 1 &&
        before.trimEnd().endsWith(word) &&
        !BEFORE_VERSION.test(before),
      isIntroduced: Boolean(prefix) || BEFORE_VERSION.test(before),
      isListed: /\d\S*(,|,? and|,? or|\/) ?([\w.]+ )?$/.test(before),
    };
    if (found.named !== undefined) after = found;
    return found;
  });
}

/** The owner whose known versions are nearest. One that has none may have any version of its series. */
function likeliestOwner(found: Found, owners: string[], known: Installed[]): string | undefined {
  const { version, after } = found;
  const gapTo = (other: string) => gapBetween(other, version);
  if (after?.named === null && found.isListed) return undefined;
  // "It works on Ubuntu 22.04 but not on 22.10."
  if (after?.named === null && gapTo(after.version) === 0 && !known.some((one) => one.version === version))
    return undefined;
  const follows = after && gapTo(after.version) <= 1 ? after.named : found.topic;
  const scoreOf = (id: string, rank: number) => {
    const own = [...new Set(known.filter(({ of }) => of === id).map((one) => one.version))];
    const gap = Math.min(...own.map(gapTo));
    if (!mayHave(id, version) || !isCredible(found, own, gap)) return 0;
    const nearness = own.length === 0 ? 2 : 3.5 - gap;
    return (
      nearness + (own.includes(version) ? 2 : 0) + (rank === 0 ? 1 : -rank / 10) + (id === follows ? 1.5 : 0)
    );
  };
  const candidates = [...new Set([...owners, ...(follows ? [follows] : [])])];
  const [best] = candidates
    .map((id, rank) => ({ id, score: scoreOf(id, rank) }))
    .sort((a, b) => b.score - a.score);
  return best && best.score > 0 ? best.id : undefined;
}

/** In major versions. Where all releases are 0.x, ten minor versions count as one. */
function gapBetween(a: string, b: string): number {
  const minorOf = (version: string) => Number(version.split(".")[1] ?? 0);
  return (
    Math.abs(majorOf(a) - majorOf(b)) ||
    (majorOf(a) === 0 ? Math.floor(Math.abs(minorOf(a) - minorOf(b)) / 10) : 0)
  );
}

/** Whether it could be one more version of a thing that has these, of which the nearest is `gap` major versions away. */
function isCredible({ version, hint, isForeign, isIntroduced }: Found, own: string[], gap: number): boolean {
  if (isForeign) return gap === 0;
  if (own.length > 1 && gap > 0 && /^\d+\.\d+$/.test(version) && !(isIntroduced && hint)) return false;
  // A small number with one dot is more often a result than a version.
  if (!/^\d\.\d+$/.test(version)) return own.length === 0 || gap <= 2;
  if (version === "0.0") return false;
  if (own.length === 0) return isIntroduced || hint !== undefined;
  if (isIntroduced) return gap <= (own.length > 1 ? 0 : 1);
  return gap === 0 && (hint !== undefined || own.some((other) => /^\d+\.\d+$/.test(other)));
}
