import { isGeneric, normalizeMessage } from "./normalize.ts";
import { isVague, type Symptom } from "./symptom.ts";

/**
 * What identifies a failure across jobs: its stage, its kind, and the words that point to one cause. A crash or an
 * exit code has no such words, and relates no jobs.
 */
export function signatureOf(symptom: Symptom): string {
  return [symptom.stage, symptom.kind, ...causeOf(symptom)].join(" ");
}

function causeOf(symptom: Symptom): string[] {
  const { kind, message, test, kernel, isGuess } = symptom;
  if (test) return [test.name, ...(test.how ? [test.how] : [])];
  if (kernel) return normalizeMessage(`"${kernel}"`).names;
  // Bare numbers that changed could be any program's.
  if (kind === "output") return /"[^"]*\p{L}{2}/u.test(message.replace(" in place of ", "")) ? [message] : [];
  if (isGuess || (kind === "compile-error" && isVague(symptom))) return [];
  const normalized =
    symptom.normalized ?? (kind === "match" || kind === "message" ? normalizeMessage(message) : undefined);
  return normalized && !isGeneric(normalized) ? [...normalized.words, ...normalized.names] : [];
}
