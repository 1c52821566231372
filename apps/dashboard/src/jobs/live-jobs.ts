import type { JobPage, JobSummary } from "@cubisect/model";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { useEvents } from "../service/events.ts";
import { fetchJson } from "../service/request.ts";

/** The jobs that match a query string, kept up to date: all that are under way, and the rest page by page. */
export function useLiveJobs(filter: string) {
  const query = useInfiniteQuery({
    queryKey: ["jobs", { filter }],
    initialPageParam: "",
    queryFn: ({ pageParam, signal }) => readPage(filter, pageParam, signal),
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => [...new Map(pages.flatMap(({ items }) => items).map(byId)).values()],
    placeholderData: keepPreviousData,
    // Why a job waits can change while the job does not.
    refetchInterval: 10_000,
  });

  // A change to one job can move the others in the queue, or in and out of the filter: so read them all again.
  const due = useRef<ReturnType<typeof setTimeout>>(undefined);
  const { lost } = useEvents("/events", () => {
    due.current ??= setTimeout(() => {
      due.current = undefined;
      query.refetch({ cancelRefetch: false });
    }, 500);
  });
  return { query, lost };
}

const byId = (job: JobSummary) => [job.id, job] as const;

async function readPage(filter: string, cursor: string, signal: AbortSignal): Promise<JobPage> {
  const given = Object.fromEntries(new URLSearchParams(filter));
  const read = (more: Record<string, string>) =>
    fetchJson<JobPage>(`/jobs?${new URLSearchParams({ ...given, ...more })}`, { signal });
  if (cursor) return read({ cursor });

  const states = given.state ? [] : ["queued", "running"];
  const [page, ...underWay] = await Promise.all([
    read({}),
    ...states.map((state) => read({ state, limit: "200" })),
  ]);
  return { ...page, items: [...underWay, page].flatMap(({ items }) => items) };
}
