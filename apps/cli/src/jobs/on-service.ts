import { InputError, type JobPage, type JobSummary } from "@cubisect/model";
import { Client } from "../client.ts";
import type { JobSource } from "./source.ts";

const LONGEST_PAGE = 200;

export function jobPath(id: string): string {
  // Dots alone would be read as a step in the address, and lead to another route.
  if (/^[.\s]*$/.test(id)) throw new InputError(`There is no job "${id}".`);
  return `/api/v1/jobs/${encodeURIComponent(id.trim())}`;
}

export function jobsOn(server: string): JobSource {
  const client = new Client(server);
  return {
    async list(limit) {
      const items: JobSummary[] = [];
      for (let cursor: string | null = ""; cursor !== null && items.length < limit; ) {
        const size = String(Math.min(limit - items.length, LONGEST_PAGE));
        const query = new URLSearchParams({ limit: size, ...(cursor && { cursor }) });
        const page: JobPage = await client.json("GET", `/api/v1/jobs?${query}`);
        items.push(...page.items);
        cursor = page.nextCursor;
      }
      return items;
    },
    read: (id) => client.json("GET", jobPath(id)),
    cancel: (id) => client.json("POST", `${jobPath(id)}/cancel`),
  };
}
