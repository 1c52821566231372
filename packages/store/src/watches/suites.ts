import type { Benchmark, SuiteHistory } from "@cubisect/model";
import { median, sort } from "d3-array";
import type { Watch } from "../generated/client.ts";
import type { Store } from "../store.ts";

/** A suite's history is read this many points back. */
const MOST_POINTS = 100;
/** A benchmark's level at each end of its history is the median of up to this many points, which outvotes a spike. */
const POINTS_A_LEVEL = 3;

export async function saveSuite(store: Store, pointId: number, suite: Map<string, Benchmark>): Promise<void> {
  const data = { pointId, benchmarks: JSON.stringify([...suite]) };
  await store.db.suite.createMany({ data, skipDuplicates: true });
}

/** The benchmarks of a watch's latest points, by the point's id and oldest first. */
export async function readSuites(
  store: Store,
  { id: watchId, since }: Pick<Watch, "id" | "since">,
): Promise<Map<number, Map<string, Benchmark>>> {
  const rows = await store.db.suite.findMany({
    where: { point: { watchId }, pointId: { gte: since } },
    orderBy: { pointId: "desc" },
    take: MOST_POINTS,
  });
  return new Map(rows.reverse().map(({ pointId, benchmarks }) => [pointId, new Map(JSON.parse(benchmarks))]));
}

/** Each benchmark's values on the hardware of the latest point. Those that moved most come first. */
export async function suiteHistory(store: Store, watch: Watch): Promise<SuiteHistory> {
  const suites = await readSuites(store, watch);
  const all = await store.db.point.findMany({
    where: { id: { in: [...suites.keys()] } },
    select: { id: true, candidate: true, series: true },
    orderBy: { id: "asc" },
  });
  const points = all.filter(({ series }) => series === all.at(-1)?.series);
  const seen = new Map(points.flatMap(({ id }) => [...(suites.get(id) ?? [])]));
  const benchmarks = [...seen].map(([metric, { unit }]) => {
    const values = points.map(({ id }) => suites.get(id)?.get(metric)?.value ?? null);
    const given = values.filter((value) => value !== null);
    const count = given.length >= 2 * POINTS_A_LEVEL ? POINTS_A_LEVEL : 1;
    const [from, to = 0] = [median(given.slice(0, count)), median(given.slice(-count))];
    return { metric, unit, values, ratio: from ? to / from : null };
  });
  return {
    points: points.map(({ id, candidate }) => ({ id, candidate })),
    benchmarks: sort(benchmarks, ({ ratio }) => -Math.abs(Math.log(Math.abs(ratio ?? 1)))),
  };
}
