import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "@cubisect/model";
import { hasCoordinator } from "./fleet.ts";
import { HttpError } from "./http-error.ts";
import { messageOf } from "./log.ts";
import { enforceRegistryPolicy } from "./policy.ts";
import type { Store } from "./store.ts";
import { digestOf } from "./tokens.ts";

// Coordinators list versions, since the API alone needs no package tools.

interface Question {
  source: string;
  registry?: string;
}
type Answer = { versions: string[] } | { refused: string } | { trouble: string };

const TIMEOUT_MS = 60_000;
const keyOf = ({ source, registry }: Question) => `versions-${digestOf(JSON.stringify([source, registry]))}`;

export async function askVersions(store: Store, question: Question): Promise<string[]> {
  if (question.registry) enforceRegistryPolicy(question.registry, store.policy);
  const key = keyOf(question);
  const read = () => store.redis.get(`cubisect:${key}`);
  let stored = await read();
  if (!stored) {
    if (!(await hasCoordinator(store))) {
      throw new HttpError(503, "No worker is online to list the versions. Try again when one is.");
    }
    await store
      .queue("versions")
      .add("list", question, { jobId: key, removeOnComplete: true, removeOnFail: true });
  }
  for (const deadline = Date.now() + TIMEOUT_MS; !stored; stored = await read()) {
    if (Date.now() > deadline)
      throw new HttpError(503, "The versions are still being listed. Try again shortly.");
    await sleep(100);
  }
  const answer: Answer = JSON.parse(stored);
  if ("versions" in answer) return answer.versions;
  throw "refused" in answer ? new InputError(answer.refused) : new HttpError(503, answer.trouble);
}

export function answerVersions(store: Store, list: (source: string, registry?: string) => Promise<string[]>) {
  return store.consume<Question>("versions", 2, async ({ data }) => {
    const answer: Answer = await list(data.source, data.registry).then(
      (versions) => ({ versions }),
      (error) => (error instanceof InputError ? { refused: error.message } : { trouble: messageOf(error) }),
    );
    const seconds = "versions" in answer ? 600 : 5;
    await store.redis.set(`cubisect:${keyOf(data)}`, JSON.stringify(answer), "EX", seconds);
  });
}
