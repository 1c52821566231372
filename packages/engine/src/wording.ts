import { sentence } from "@cubisect/wording";

export function inconclusive(summary: string) {
  return { kind: "inconclusive" as const, summary: sentence(summary), changes: [], notes: [] };
}
