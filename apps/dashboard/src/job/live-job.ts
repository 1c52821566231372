import { hasEnded, type Progress } from "@cubisect/model";
import { useQuery } from "@tanstack/react-query";
import { cache } from "../service/cache.ts";
import { useEvents } from "../service/events.ts";
import { fetchJson } from "../service/request.ts";
import { applyProgress, type LiveJob } from "./apply-progress.ts";

export type { LiveJob };

/** A job, without its trials' output. */
export function useJob(id: string) {
  return useQuery({
    queryKey: ["jobs", id],
    queryFn: ({ signal }) => fetchJson<LiveJob>(`/jobs/${encodeURIComponent(id)}?output=false`, { signal }),
    // The query is never refetched, because the event stream starts by sending the whole job.
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function useLiveJob(id: string) {
  const query = useJob(id);
  const isLive = query.data && !hasEnded(query.data.state);
  const { lost } = useEvents(isLive ? `/jobs/${id}/events?output=false` : undefined, (event, data) => {
    if (event === "job") cache.setQueryData<LiveJob>(["jobs", id], JSON.parse(data));
    if (event !== "progress") return;
    const progress: Progress = JSON.parse(data);
    cache.setQueryData<LiveJob>(["jobs", id], (job) => job && applyProgress(job, progress));
  });
  return { query, lost };
}
