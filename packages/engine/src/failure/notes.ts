import type { Answer, Target } from "./criterion.ts";
import { noiseNotes } from "./noise/trust.ts";
import { symptomsOf } from "./symptom.ts";

const MOST_NAMED = 5;

/** Adds what the verdict leaves aside: noise in the output, and other tests that fail. */
export function withTargetNotes(answer: Answer): Answer {
  const { verdict, target } = answer;
  if (!target) return answer;
  const notes = [...verdict.notes, ...noiseNotes(target), ...otherTestsNotes(target)];
  return { ...answer, verdict: { ...verdict, notes } };
}

function otherTestsNotes({ symptom, example, usual }: Target): string[] {
  if (!symptom?.test || !example) return [];
  const { name } = symptom.test;
  const others = symptomsOf(example, usual).flatMap(({ test }) =>
    test && test.name !== name ? test.name : [],
  );
  if (others.length === 0) return [];
  const more = others.length > MOST_NAMED ? ` and ${others.length - MOST_NAMED} more` : "";
  return [
    `The verdict is about ${name} alone. Other tests fail beside it: ${others.slice(0, MOST_NAMED).join(", ")}${more}.`,
  ];
}
