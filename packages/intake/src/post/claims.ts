import { required } from "@cubisect/model";
import { type Clause, isJudgement, opposite, type Polarity, polarityAt } from "./polarity.ts";

/** What a post says about one version, such as "It works with triton 3.1." */
export interface Claim {
  /** `toolkit`, or a package's id. */
  of: string;
  version: string;
  /** Absent where the version is only mentioned, as the one in use. */
  polarity?: Polarity;
  /** The time that its sentence gives. */
  seconds?: number;
  /** The post does not say what it is a version of. */
  implied: boolean;
}

/** Knows what a post's names and bare versions refer to. */
export interface Subjects {
  /** Null for a thing that has versions and cannot be bisected, such as a driver. */
  named(word: string, version: string): string | null | undefined;
  implied(version: string): string | undefined;
}

const VERSION =
  /(?<![\d.])(v?)(\d{1,4}(?:\.\d{1,3}){1,2}|(?<=v|(?:CUDA|CTK|nvcc|CuPy) )\d{1,2})(?:\.[x*]|\.post\d+|\+\w+|[-.]?(?:rc|beta|alpha|dev|a|b)\.?\d+)?(?![\w%]|\.\d| ?(?:[mµun]?s|sec\w*|[KMGT]i?B|times|[x×%])(?!\w))/gi;
const ARROW = /^ *(->|→|=>) *v?\d/;
const FILLER = /^(v|versions?|releases?|ver|from|to|the|of|is|was|at)$/i;
const PLAIN_WORD =
  /^(\w+(ed|ing|est)|an?|my|our|both|only|also|even|but|while|whereas|not|now|then|that|use|try|run|have|new(er)?|old(er)?|last|current|previous|stable|tag|on|in|with|since|and|or)$/i;
const LEADS_TO_VERSION =
  /\b(with|in|on|to|from|since|and|or|than|under|until|through|between|before|after|using|for|versions?|release|vs\.?|(?:as|version|release) of)\s+$|(^|[:(>=→|-])\s*$/i;

const TIME = /(?<![\w.])(\d{1,6}(?:\.\d{1,9})?) ?([mµμun]?)s(?:ec\w*)?\b/g;
const SCALES: Record<string, number> = { s: 1, ms: 1e-3, ns: 1e-9 };
const BOUND = /(\b(before|prior to|(older|earlier|later|newer) than)( [a-z][\w.-]*)?[ =]*|(?<![-=])[<>] ?)$/i;

export function claimsOf(sentences: Clause[][], subjects: Subjects): Claim[] {
  // A polarity that came from the words next to a version wins over that of any later, vaguer sentence.
  const settled = new Map<string, Polarity>();
  return sentences.flatMap((sentence) => {
    const claims: Claim[] = [];
    let said = "";
    let last: { of: string | null; version: string } | undefined;

    sentence.forEach(({ text }, index) => {
      for (const found of text.matchAll(VERSION)) {
        const [prefix, version] = [found[1], required(found[2], "The version's number")];
        const before = text.slice(0, found.index);
        const word = nameBefore(said.endsWith(")") && before === "" ? said : before);
        const named = subjects.named(word, version);
        const rest = text.slice(found.index + found[0].length);
        if (named !== undefined) last = { of: named, version };
        else if (!ARROW.test(rest) && !LEADS_TO_VERSION.test(before)) {
          if (!prefix && version.split(".").length < 3) continue;
          // "transformers 4.45.0" is no version of the package that the post is about.
          if (/^[a-z][\w.-]*$/i.test(word) && !PLAIN_WORD.test(word) && !isJudgement(word))
            last = { of: null, version };
        }
        // A bare version belongs to the last thing that the sentence named, if it is anywhere near that one's.
        const owner = last && (last.of === null || isNear(last.version, version)) ? last : undefined;
        const of = owner ? owner.of : subjects.implied(version);
        const lead = named === undefined ? before : before.replace(word, "");
        const clause = polarityAt(sentence, index);
        // "It fails before 5.8" says that 5.8 itself does not.
        const beyond = BOUND.test(before) ? opposite(clause ?? "works") : undefined;
        const placed = settled.get(`${of}@${version}`) ?? beyond ?? polarityOfPlace(`${said} ${lead}`, rest);
        if (placed) settled.set(`${of}@${version}`, placed);
        if (of) claims.push({ of, version, polarity: placed ?? clause, implied: !owner });
      }
      said += ` ${text}`;
    });
    const times = [...said.matchAll(TIME)].map(
      ([, amount, prefix]) => Number(amount) * (SCALES[`${prefix}s`] ?? 1e-6),
    );
    return times.length === claims.length
      ? claims.map((claim, at) => ({ ...claim, seconds: times[at] }))
      : claims;
  });
}

function nameBefore(text: string): string {
  const word = text.split(/[\s=:@<>()|]+/).findLast((one) => one && !FILLER.test(one)) ?? "";
  return word.replace(/-$/, "");
}

function isNear(a: string, b: string): boolean {
  return Math.abs(Number.parseInt(a, 10) - Number.parseInt(b, 10)) <= 3;
}

/** Some words next to a version say more than the clause's verb: "it fails since upgrading from 3.1". */
function polarityOfPlace(lead: string, rest: string): Polarity | undefined {
  const before = lead
    .slice(-160)
    .replace(/\b(versions?|releases?|the)\b|[\s=@:-]+/gi, " ")
    .replace(/ +/g, " ")
    .trim()
    .toLowerCase();
  const back =
    /\b(downgrad|revert|roll\w* ?back|(go|going|went|switch\w*) back|pinn)\w*(?!.*\bup(grad|dat))/.test(
      before,
    );
  const forward = /\b(up(grad|dat)|mov|switch|migrat|bump|going|went|regress)\w*/.test(before);

  if (/\bfixed (in|by|with|since)$/.test(before)) return "works";
  if (/\b(than|compared (to|with)|relative to|vs\.?|versus)( (in|on|with))?$/.test(before)) {
    return /\b(slow|worse|longer|more|regress)/.test(before) ? "works" : undefined;
  }
  if (/\bbetween$/.test(before) || ARROW.test(rest)) return "works";
  if (/\bbetween \S+ and$/.test(before) || /\d *(->|→|=>) *$/.test(lead)) return "fails";
  if (/\bfrom$/.test(before) && (back || forward)) return back ? "fails" : "works";
  if (back && /\b(to|pinn\w+|downgrading)$/.test(before)) return "works";
  if (forward && /\bto$/.test(before))
    return /\b(fix|solv|resolv|work|help)/i.test(rest) && !/\b(not|no|stop\w*)\b|n't/i.test(rest)
      ? "works"
      : "fails";
  return undefined;
}
