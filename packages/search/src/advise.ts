import { type Boundary, boundaryOf } from "./boundary.ts";
import { findEnds } from "./ends.ts";
import { type Evidence, faultyRuns, hasFailed, runsOf } from "./evidence.ts";
import { headStart } from "./head-start.ts";
import { pickTrials } from "./pick.ts";
import { type Posterior, posteriorOf } from "./posterior.ts";
import { rateRuledOut } from "./rate.ts";
import { type Segment, segmentsOf } from "./segments.ts";
import { type Statuses, statusesOf } from "./status.ts";
import { cheapReruns, insideOf, reruns, survey } from "./survey.ts";
import { byRate, endsToCompare, type TwoRates, twoRatesOf } from "./two-rates.ts";

/** A failure that this many reruns do not bring back is too rare to bisect. */
const RUNS_TO_REPEAT = 100;

/** What is known so far, and what to do next. */
export interface Advice {
  /** The candidates to test, most urgent first, running trials included. It is empty when the search is over. */
  wanted: number[];
  /** The outermost candidates that gave evidence. Absent while there are none. */
  ends?: { older: number; newer: number };
  /** The changes that are proven, old to new. */
  boundaries: Boundary[];
  /** One posterior for each change, whether it is proven or not. */
  posteriors: Posterior[];
  /** The posteriors of the changes that are not yet proven. */
  open: Posterior[];
  /** If nothing in the range has failed, the failure rate that is ruled out at both ends. */
  ruledOut?: number;
  /** One run failed, and many reruns did not reproduce it. */
  isTooRare?: boolean;
  /** Some candidates fail seldom and others often. The boundaries are then where the rate changes. */
  rates?: TwoRates;
}

export function advise(evidence: Evidence): Advice {
  const rates = twoRatesOf(evidence);
  if (!rates) return adviseOnOneRate(evidence);
  const advice = adviseOnOneRate(byRate(evidence, rates));
  const boundaries = advice.boundaries.map((boundary) => ({
    ...boundary,
    confidence: Math.min(boundary.confidence, evidence.confidence),
    runs: rates.high,
  }));
  return { ...advice, boundaries, rates, ruledOut: undefined };
}

function adviseOnOneRate(evidence: Evidence): Advice {
  const { tallies } = evidence;
  const found = findEnds(evidence);
  const { older, newer } = found;
  const nothing = { boundaries: [], posteriors: [], open: [] };
  if (older === undefined || newer === undefined) {
    return { ...nothing, wanted: found.wanted.length > 0 ? found.wanted : survey(evidence, found) };
  }
  // A failing new end makes a regression likely, so a free slot need not wait for the old end.
  const isAhead = older === evidence.oldEnd && hasFailed(evidence, newer) && evidence.pending.includes(older);
  if (found.wanted.length > 0 && !isAhead)
    return { ...nothing, wanted: [...found.wanted, ...headStart(evidence, found)] };

  const ends = { older, newer };
  const statuses = statusesOf(evidence);
  const inside = hasFailed(evidence, older) === hasFailed(evidence, newer) ? survey(evidence, found) : [];
  if (![...statuses.values()].includes(true)) {
    const both = evidence.certain ? [] : [...new Set([newer, older])];
    const cheap = cheapReruns(evidence, both);
    const wanted = cheap.length > 0 ? cheap : [...inside, ...reruns(evidence, both)];
    const passes = Math.min(...[older, newer].map((at) => runsOf(evidence, [at]).passes));
    const ruledOut = inside.length === 0 ? rateRuledOut(passes, evidence.confidence) : undefined;
    return { ...nothing, wanted, ends, ruledOut };
  }

  const faulty = faultyRuns(evidence);
  if (faulty.failures === 1 && faulty.passes >= RUNS_TO_REPEAT)
    return { ...nothing, wanted: [], ends, isTooRare: true };

  const segments = segmentsOf(evidence, statuses, older, newer);
  const posteriors = segments
    .filter(({ kind }) => kind !== "steady")
    .map((one) => posteriorOf(evidence, statuses, one));
  const results = posteriors.map((one) => ({ posterior: one, ...boundaryOf(evidence, statuses, one) }));
  const unsure = results.filter(({ boundary }) => !boundary).map(({ posterior }) => posterior);
  const slots = inside.length >= evidence.parallel ? 0 : evidence.parallel - found.wanted.length;
  // If both ends have only passed, they are rerun: they may fail occasionally too, and then nothing changed.
  const cleanEnds = hasFailed(evidence, older) || hasFailed(evidence, newer) ? [] : [newer, older];
  const wanted = [
    ...found.wanted,
    ...inside,
    ...segments.flatMap((segment) => passesBetweenFailures(evidence, statuses, segment)),
    ...results.flatMap(({ checks = [] }) => checks),
    ...pickTrials(evidence, unsure, slots),
    ...reruns(evidence, cleanEnds),
    ...endsToCompare(evidence, faulty, [newer, older]),
  ];
  const proven = results.filter(({ checks }) => checks?.length === 0 && found.wanted.length === 0);
  return {
    // An untested candidate is built only once.
    wanted: wanted.filter((at, index) => tallies.has(at) || wanted.indexOf(at) === index),
    ends,
    boundaries: proven.flatMap(({ boundary }) => boundary ?? []),
    posteriors,
    open: results.filter((result) => !proven.includes(result)).map(({ posterior }) => posterior),
  };
}

/** Between two failures, a pass is either luck or a fix. Reruns tell which. */
function passesBetweenFailures(evidence: Evidence, statuses: Statuses, { older, newer, kind }: Segment) {
  if (kind !== "steady" || !hasFailed(evidence, older)) return [];
  const doubtful = [...statuses.keys()].filter((at) => statuses.get(at) === undefined);
  return doubtful.filter(insideOf(evidence.history, older, newer));
}
