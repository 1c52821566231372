import { greatest, group, max, sum } from "d3-array";
import { bestCut, canCut } from "./cut.ts";
import { type Evidence, hasFailed } from "./evidence.ts";
import { bitsOfCut, worthOfRerun } from "./information.ts";
import { divide, type Posterior } from "./posterior.ts";

/** A hypothesis this much less likely than the likeliest is not worth starting or finishing a build for. */
const NEGLIGIBLE = 0.1;
/**
 * Most builds are needed sooner or later while many reruns are not, so cost is discounted. A trial that takes up
 * to this many runs' time counts as free, and beyond that its cost counts by its square root.
 */
const CHEAP_RUNS = 12;
/** While the chance that there is any culprit is below this, trials go to finding out whether there is one. */
const PLAUSIBLE = 0.1;
/** A slot stays free rather than take a trial that is worth this much less than a build under way. */
const NOT_WORTH_A_SLOT = 0.7;

/** Members of a hypothesis that no running trial tells apart, and the number of new trials to split them with. */
interface Part {
  members: Int32Array;
  bits: number;
  cuts: number;
  cached: boolean;
}

/** Picks up to `slots` trials: the running ones that still matter, and the new ones that add most information. */
export function pickTrials(evidence: Evidence, given: Posterior[], slots: number): number[] {
  const { built, seconds, pending } = evidence;
  const posteriors = given.map((posterior) => assumingCulprit(evidence, posterior));
  const { parts, underWay } = partsOf(evidence, posteriors);
  const reruns = rerunsOf(evidence, posteriors);
  const picked = [...underWay.keys(), ...pending.filter((at) => reruns.some((rerun) => rerun.at === at))];
  // A cached build gives a result at once, which may make a new build unnecessary.
  const hasCached = parts.some(({ cached }) => cached) || [...underWay.keys()].some((at) => built.has(at));
  const open = hasCached && prefersCached(evidence) ? parts.filter(({ cached }) => cached) : parts;

  const worth = (bits: number, cost: number) =>
    bits / Math.sqrt(Math.max(1, cost / seconds.run / CHEAP_RUNS));
  const worthOfCut = ({ members, bits, cuts, cached }: Part) =>
    cuts + 1 < members.length
      ? worth(bits * Math.log2((cuts + 2) / (cuts + 1)), seconds.run + (cached ? 0 : seconds.build))
      : 0;
  const hypotheses = posteriors.flatMap((posterior) => posterior.hypotheses);
  // Whether `other` has only passed, and is faulty wherever `at` is.
  const covers = (other: number, at: number) =>
    other === at ||
    (!hasFailed(evidence, other) &&
      hypotheses.every(({ faulty }) => !faulty.includes(at) || faulty.includes(other)));
  const bestWorth = Math.max(
    worth(max(underWay.values()) ?? 0, seconds.run + seconds.build),
    ...open.map(worthOfCut),
  );
  for (let free = slots - picked.length; free > 0; free--) {
    const options = [
      ...open.map((part) => ({ worth: worthOfCut(part), take: () => part.cuts++ })),
      ...reruns
        .map(({ at, bits, cost, rate }) => ({
          // A run adds something only if those that test the same thing pass by luck.
          worth: worth(bits * (1 - rate) ** picked.filter((other) => covers(other, at)).length, cost),
          take: () => picked.push(at),
        }))
        .filter((option) => option.worth >= NOT_WORTH_A_SLOT * bestWorth),
    ];
    const best = greatest(options, (option) => option.worth);
    if (best && best.worth > 0) best.take();
  }
  return [...picked, ...open.flatMap((part) => placeCuts(evidence, part))];
}

/**
 * Leaves out the hypothesis that every candidate is faulty while the likeliest culprits can still be split. The
 * passes seen while splitting them count against that hypothesis anyway.
 */
function assumingCulprit(evidence: Evidence, posterior: Posterior): Posterior {
  const hypotheses = posterior.hypotheses.filter(({ members }) => members.length > 0);
  const total = sum(hypotheses, ({ probability }) => probability);
  if (!hypotheses[0] || total < PLAUSIBLE || !canCut(evidence, hypotheses[0].members)) return posterior;
  const scaled = hypotheses.map((one) => ({ ...one, probability: one.probability / total }));
  return { ...posterior, hypotheses: scaled };
}

function prefersCached({ certain, seconds }: Evidence): boolean {
  return certain || seconds.build >= seconds.run;
}

function rerunsOf(evidence: Evidence, posteriors: Posterior[]) {
  const { tallies, certain } = evidence;
  if (certain) return [];
  const worths = posteriors.flatMap(({ segment, informative, hypotheses }) =>
    [...group(informative, (at) => tallies.get(at))].flatMap(([tally, sharers]) => {
      const cost = tally?.repeatSeconds;
      // Candidates with one program share their runs, but only the one next to the change can confirm it too.
      const hasChanged = sharers.some((at) => hasFailed(evidence, at)) === (segment.kind === "regression");
      const at = sharers.at(hasChanged ? 0 : -1);
      const best = greatest(
        sharers.map((one) => worthOfRerun(hypotheses, one)),
        ({ bits }) => bits,
      );
      return cost === undefined || at === undefined || !best ? [] : [{ at, cost, ...best }];
    }),
  );
  // The candidate between two changes informs both, so its bits are added up.
  return [...group(worths, ({ at }) => at).values()].flatMap((same) =>
    same.slice(0, 1).map((first) => ({ ...first, bits: sum(same, ({ bits }) => bits) })),
  );
}

/** The parts that running first trials will not split, and the information in bits that each such trial gives. */
function partsOf(evidence: Evidence, posteriors: Posterior[]) {
  const { history, pending, tallies, built } = evidence;
  const likely = posteriors.flatMap(({ hypotheses }) =>
    hypotheses.filter(({ probability }) => probability >= NEGLIGIBLE * (hypotheses[0]?.probability ?? 0)),
  );
  const underWay = new Map<number, number>();
  const cached = prefersCached(evidence) && [...built].some((at) => !tallies.has(at));
  const parts: Part[] = likely.flatMap((hypothesis) => {
    let pieces = [hypothesis.members];
    for (const at of pending.filter((candidate) => !tallies.has(candidate))) {
      const divided = pieces.flatMap((piece) => divide(history, piece, at));
      if (divided.length > pieces.length) underWay.set(at, bitsOfCut(hypothesis) * hypothesis.members.length);
      pieces = divided;
    }
    return pieces
      .filter((piece) => canCut(evidence, piece))
      .map((piece) => ({
        members: piece,
        bits: bitsOfCut(hypothesis) * piece.length,
        cuts: 0,
        cached: cached && bestCut(evidence, piece, 0.5, built) !== undefined,
      }));
  });
  return { parts, underWay };
}

/** Splits a part into equal pieces, because thirds give more information than a half and two quarters. */
function placeCuts(evidence: Evidence, { members, cuts, cached }: Part): number[] {
  if (cuts === 0) return [];
  const at = bestCut(evidence, members, 1 / (cuts + 1), cached ? evidence.built : undefined);
  if (at === undefined) return [];
  const rest = divide(evidence.history, members, at)[1];
  return rest ? [at, ...placeCuts(evidence, { members: rest, cuts: cuts - 1, cached, bits: 0 })] : [at];
}
