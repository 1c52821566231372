import type { PointPage, WatchPoint } from "@cubisect/model";
import { useQuery } from "@tanstack/react-query";
import { cache } from "../service/cache.ts";
import { fetchJson } from "../service/request.ts";

const MAX_POINTS = 20_000;

/** A watch's points, old to new. After the first time, it reads back only as far as the points that it has. */
export function usePoints(name: string) {
  const queryKey = ["watches", name, "points"];
  return useQuery({
    queryKey,
    refetchInterval: 5000,
    async queryFn({ signal }) {
      const known = cache.getQueryData<WatchPoint[]>(queryKey) ?? [];
      const newest = known.at(-1)?.id ?? Number.NEGATIVE_INFINITY;
      const read: WatchPoint[] = [];
      const search = new URLSearchParams({ limit: known.length > 0 ? "50" : "5000" });
      for (;;) {
        const { items, nextCursor } = await fetchJson<PointPage>(`/watches/${name}/points?${search}`, {
          signal,
        });
        read.push(...items);
        const oldest = read.at(-1)?.id ?? 0;
        if (!nextCursor || read.length >= MAX_POINTS) return read.reverse();
        if (oldest <= newest) return [...known.filter(({ id }) => id < oldest), ...read.reverse()];
        search.set("cursor", nextCursor);
      }
    },
  });
}
