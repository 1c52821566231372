import type { Runs } from "./evidence.ts";

/** The prior on how often a faulty candidate fails: every time, or else with a uniform square root. */
const ALWAYS = 0.4;
const [RAREST, COMMONEST] = [Math.sqrt(0.003), Math.sqrt(0.97)];
const STEPS = 32;

const RATES = Array.from({ length: STEPS }, (_, step) => {
  const rate = (RAREST + ((COMMONEST - RAREST) * (step + 0.5)) / STEPS) ** 2;
  return { rate, logFailure: Math.log(rate), logPass: Math.log(1 - rate) };
});

export interface Fit {
  /** The logarithm of the chance of just these runs, over all rates. */
  logChance: number;
  /** The chance that the next run fails. */
  rate: number;
}

/** Every pick asks for the same few counts of runs again. */
const fits = new Map<string, Fit>();
const MOST_FITS = 10_000;

/** How well faulty candidates would explain these runs. */
export function fit(runs: Runs): Fit {
  const key = `${runs.passes} ${runs.failures}`;
  const found = fits.get(key) ?? computeFit(runs);
  if (fits.size >= MOST_FITS) fits.clear();
  fits.set(key, found);
  return found;
}

function computeFit({ passes, failures }: Runs): Fit {
  const logs = RATES.map(({ logFailure, logPass }) => failures * logFailure + passes * logPass);
  const scale = passes === 0 ? 0 : Math.max(...logs);
  let chance = passes === 0 ? ALWAYS : 0;
  let failing = chance;
  RATES.forEach(({ rate }, step) => {
    const term = ((1 - ALWAYS) / STEPS) * Math.exp((logs[step] ?? 0) - scale);
    chance += term;
    failing += term * rate;
  });
  return { logChance: scale + Math.log(chance), rate: failing / chance };
}

/** The chance that a faulty candidate passes this often in a row, given the runs of the known faulty ones. */
export function chanceOfLuck(passes: number, faulty: Runs): number {
  return Math.exp(fit({ ...faulty, passes: faulty.passes + passes }).logChance - fit(faulty).logChance);
}

/** The lowest failure rate that this many clean runs rule out. */
export function rateRuledOut(passes: number, confidence: number): number {
  return 1 - (1 - confidence) ** (1 / passes);
}

/** How many clean runs rule out this rate. */
export function passesToRuleOut(rate: number, confidence: number): number {
  return Math.ceil(Math.log(1 - confidence) / Math.log(1 - rate));
}
