import { type Evidence, hasFailed, runsOf } from "./evidence.ts";
import type { History } from "./history.ts";
import { memoized } from "./memoized.ts";
import { fit } from "./rate.ts";
import type { Segment } from "./segments.ts";
import type { Statuses } from "./status.ts";

/** The prior odds that every candidate is faulty and one end passed by luck, against there being a culprit. */
const EVERYWHERE = 2;

/** Possible culprits that no trial so far tells apart. They are equally likely. */
export interface Hypothesis {
  /** The possible culprits, in ascending order. It is empty for the hypothesis that every candidate is faulty. */
  members: Int32Array;
  /** The tested candidates that are faulty if this hypothesis holds. */
  faulty: number[];
  probability: number;
  /** The chance that a faulty candidate's next run fails, if the culprit is here. */
  rate: number;
}

export interface Posterior {
  segment: Segment;
  /** The tested candidates whose results say something about this segment. */
  informative: number[];
  /** Sorted with the likeliest first. */
  hypotheses: Hypothesis[];
}

/** The posterior over a segment's culprit, with the failure rate summed out. */
export function posteriorOf(evidence: Evidence, statuses: Statuses, segment: Segment): Posterior {
  const { history, certain } = evidence;
  const { older, kind } = segment;
  const { informative, parts } = partition(history, statuses, segment);
  const failed = informative.filter((at) => hasFailed(evidence, at));
  const failedElsewhere = [...statuses.keys()].filter((at) => statuses.get(at) && !informative.includes(at));
  const total = parts.reduce((sum, part) => sum + part.length, 0);

  const scored = [...parts, new Int32Array()].flatMap((members) => {
    const [culprit] = members;
    const faulty = informative.filter(
      (at) =>
        culprit === undefined || (at !== older && history.contains(at, culprit)) === (kind === "regression"),
    );
    if (!failed.every((at) => faulty.includes(at))) return [];
    if (certain && (culprit === undefined || faulty.length > failed.length)) return [];
    const { logChance, rate } = certain
      ? { logChance: 0, rate: 1 }
      : fit(runsOf(evidence, [...faulty, ...failedElsewhere]));
    return [{ members, faulty, rate, score: logChance + Math.log(members.length || total * EVERYWHERE) }];
  });
  const best = Math.max(...scored.map(({ score }) => score));
  const sum = scored.reduce((partial, { score }) => partial + Math.exp(score - best), 0);
  const hypotheses = scored.map(({ members, faulty, rate, score }) => {
    return { members, faulty, rate, probability: Math.exp(score - best) / sum };
  });
  return { segment, informative, hypotheses: hypotheses.sort((a, b) => b.probability - a.probability) };
}

/** Splits members into those that `at` contains and the rest. An empty part is left out. */
export function divide(history: History, members: Int32Array, at: number): Int32Array[] {
  if ((members[0] ?? 0) > at) return [members];
  const ancestors = history.ancestors(at);
  const [within, rest] = [new Int32Array(members.length), new Int32Array(members.length)];
  let count = 0;
  for (let index = 0; index < members.length; index++) {
    const member = members[index] ?? 0;
    if (member <= at && ancestors[member]) within[count++] = member;
    else rest[index - count] = member;
  }
  if (count === 0 || count === members.length) return [members];
  return [within.slice(0, count), rest.slice(0, members.length - count)];
}

function partition(history: History, statuses: Statuses, { older, newer, kind }: Segment) {
  const tested = [...statuses.keys()];
  const hasChanged = (at: number) => statuses.get(at) === (kind === "regression");
  const hasNotChanged = (at: number) => statuses.get(at) === (kind === "fix");

  // A side branch that left before the old end may have had the new behaviour all along: say, it never had the
  // bug. Its commits then prove nothing, and only its merge can be the culprit.
  const after = history.contains(newer, older) ? history.descendants(older) : undefined;
  const isOrigin = (at: number) =>
    history.contains(older, at) || (kind === "fix" && history.firstParentOf(at) === undefined);
  const origins = after ? tested.filter((at) => at !== older && hasChanged(at) && isOrigin(at)) : [];
  const [before, upTo] = [history.ancestors(older), history.ancestors(newer)];
  const inherited = origins.map((origin) => history.descendants(origin));
  const isSuspect = (at: number) =>
    at <= newer &&
    upTo[at] === 1 &&
    (at > older || before[at] === 0) &&
    (inherited.length === 0 || after?.[at] === 1 || !inherited.some((branch) => branch[at]));

  // One change may have been made on two branches, as a cherry-pick is. The search follows the first.
  const suspects = tested.filter(isSuspect);
  const changed = suspects.filter(
    (at) => hasChanged(at) && !suspects.some((later) => hasNotChanged(later) && history.contains(later, at)),
  );
  const followed = changed.filter((at) => history.contains(at, changed[0] ?? at));
  const dividers = suspects.filter((at) => !hasChanged(at) || followed.includes(at));

  const parts = memoized(history, "parts", [older, newer, origins, dividers], () => {
    const all = new Int32Array(newer + 1);
    let count = 0;
    for (let at = 0; at <= newer; at++) if (isSuspect(at)) all[count++] = at;
    const divideAll = (parts: Int32Array[], at: number) => parts.flatMap((part) => divide(history, part, at));
    return dividers.reduce(divideAll, [all.subarray(0, count)]);
  });
  return { informative: statuses.has(older) ? [older, ...dividers] : dividers, parts };
}
