import { sum } from "d3-array";
import type { Hypothesis } from "./posterior.ts";

/** Caps the likelihood ratio of one outcome, so that a very unlikely outcome cannot dominate the measure. */
const MOST_SURPRISE = 5;

/** The information, in bits for each member, from a first run in the middle of a hypothesis. */
export function bitsOfCut({ members, probability, rate }: Hypothesis): number {
  return (probability / members.length) * (entropy(rate / 2) - entropy(rate) / 2);
}

/**
 * The information from one more run of a tested candidate, and how often it fails if it is faulty. The measure
 * is the extrinsic Jensen-Shannon divergence: how far the run is expected to raise the true culprit above all
 * others. Plain information gain would waste the end of a search on unlikely outcomes.
 */
export function worthOfRerun(hypotheses: Hypothesis[], at: number): { bits: number; rate: number } {
  const chanceIf = ({ faulty, rate }: Hypothesis) => (faulty.includes(at) ? rate : 0);
  const faulty = sum(hypotheses, (hypothesis) => (chanceIf(hypothesis) ? hypothesis.probability : 0));
  const failing = sum(hypotheses, (hypothesis) => hypothesis.probability * chanceIf(hypothesis));
  const bits = sum(hypotheses, (hypothesis) => {
    const { members, probability } = hypothesis;
    const [own, chance] = [probability / (members.length || 1), chanceIf(hypothesis)];
    return own < 1 ? probability * divergence(chance, (failing - own * chance) / (1 - own)) : 0;
  });
  return { bits, rate: faulty && failing / faulty };
}

function divergence(chance: number, expected: number): number {
  const term = (p: number, q: number) => (p > 0 ? p * Math.log2(p / Math.max(q, p / MOST_SURPRISE)) : 0);
  return term(chance, expected) + term(1 - chance, 1 - expected);
}

function entropy(chance: number): number {
  if (chance <= 0 || chance >= 1) return 0;
  return -chance * Math.log2(chance) - (1 - chance) * Math.log2(1 - chance);
}
