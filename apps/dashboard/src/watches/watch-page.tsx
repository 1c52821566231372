import { type Alert, measuresSuite, type Watch, type WatchPoint } from "@cubisect/model";
import { watchOptions } from "@cubisect/report";
import { plural } from "@cubisect/wording";
import { useQuery } from "@tanstack/react-query";
import { group } from "d3-array";
import { Pause, Pencil, Play, RotateCw } from "lucide-react";
import { useMemo } from "react";
import { Link } from "wouter";
import { Project } from "../code/project.tsx";
import { Reproducer } from "../code/reproducer.tsx";
import { useWrite } from "../service/write.ts";
import { Candidate, Facts } from "../ui/names.tsx";
import { Page, Panel } from "../ui/page.tsx";
import { Empty, Loaded, Refused } from "../ui/states.tsx";
import { Ago, exactTime } from "../ui/time.tsx";
import { Alerts, useAlerts } from "./alerts.tsx";
import { PointResult } from "./point-result.tsx";
import { usePoints } from "./points.ts";
import { RemoveWatch } from "./remove-watch.tsx";
import { Series } from "./series.tsx";
import { Notices, Standing, scheduleOf } from "./standing.tsx";
import { Suite } from "./suite.tsx";

export default function WatchPage({ name }: { name: string }) {
  const id = encodeURIComponent(name);
  const query = useQuery<Watch>({ queryKey: ["watches", id], refetchInterval: 5000 });
  const points = usePoints(id);
  const alerts = useAlerts({ watch: name });
  const { write, isPending, error } = useWrite();
  const actions = ({ paused }: Watch) => (
    <>
      <button type="button" disabled={isPending} onClick={() => write(`/watches/${id}/run`)}>
        <RotateCw /> Run now
      </button>
      <button
        type="button"
        disabled={isPending}
        onClick={() => write(`/watches/${id}`, { method: "PATCH", body: { paused: !paused } })}
      >
        {paused ? <Play /> : <Pause />} {paused ? "Resume" : "Pause"}
      </button>
      <Link className="button" href={`/watches/${id}/edit`}>
        <Pencil /> Edit
      </Link>
      <RemoveWatch name={name} />
    </>
  );
  return (
    <Loaded query={query}>
      {(watch) => (
        <Page title={watch.name} actions={actions(watch)}>
          <Refused error={error} />
          <Notices watch={watch} />
          <div className="with-aside">
            <div className="stack">
              {measuresSuite(watch.request) && <Suite name={id} />}
              <Loaded query={points}>
                {(all) => <History watch={watch} points={all} alerts={alerts} />}
              </Loaded>
              <Alerts alerts={alerts} title="Alerts" />
              <LatestPoints watch={watch} points={points.data ?? []} />
              <Project request={watch.request} />
              <Reproducer files={watch.request.files} binaryFiles={watch.request.binaryFiles} />
            </div>
            <About watch={watch} />
          </div>
        </Page>
      )}
    </Loaded>
  );
}

function History({ watch, points, alerts }: { watch: Watch; points: WatchPoint[]; alerts: Alert[] }) {
  const { since } = watch;
  const metric = metricOf(watch);
  const series = useMemo(() => {
    // A point that measured nothing names no hardware, and goes with the one before it.
    const ended = points.filter(({ id, outcome }) => outcome && id >= since);
    let current = ended.find((point) => point.series)?.series;
    return [...group(ended, (point) => (current = point.series ?? current))].reverse();
  }, [points, since]);
  if (series.length === 0) {
    return (
      <div className="panel">
        <Empty title="No results yet">
          {watch.openPoint ? "The first point is under way." : "The first comes when the watch next runs."}
        </Empty>
      </div>
    );
  }
  return series.map(([hardware, ofSeries]) => (
    <Series key={hardware ?? ""} hardware={hardware} metric={metric} points={ofSeries} alerts={alerts} />
  ));
}

/** A suite has no one value. */
function metricOf(watch: Watch): string | null {
  return measuresSuite(watch.request) ? null : watch.metric;
}

function LatestPoints({ watch, points }: { watch: Watch; points: WatchPoint[] }) {
  const current = points.filter(({ id }) => id >= watch.since);
  const earlier = points.length - current.length;
  if (current.length === 0) return null;
  return (
    <Panel
      title="Latest points"
      detail={earlier > 0 && `without ${plural(earlier, "point")} from before it was changed`}
    >
      <table className="list cards">
        <thead>
          <tr>
            <th style={{ width: 132 }}>Result</th>
            <th style={{ width: 110 }}>Candidate</th>
            <th>Reason</th>
            <th style={{ width: 110 }} className="number">
              Job
            </th>
          </tr>
        </thead>
        <tbody>
          {current
            .slice(-10)
            .reverse()
            .map((point) => (
              <PointRow key={point.id} point={point} metric={metricOf(watch)} />
            ))}
        </tbody>
      </table>
    </Panel>
  );
}

function PointRow({ point, metric }: { point: WatchPoint; metric: string | null }) {
  const why = point.waiting ?? point.unsettled ?? point.reason;
  const age = <Ago time={point.createdAt} />;
  return (
    <tr>
      <td>
        <PointResult point={point} metric={metric} />
      </td>
      <td className="clips">{point.candidate && <Candidate id={point.candidate} />}</td>
      <td className="clips muted" title={why ?? undefined}>
        {why}
      </td>
      <td className="number">{point.jobId ? <Link href={`/jobs/${point.jobId}`}>{age}</Link> : age}</td>
    </tr>
  );
}

function About({ watch }: { watch: Watch }) {
  const { follow, request, nextRunAt, paused, owner } = watch;
  const metric = metricOf(watch);
  const options = watchOptions(watch);
  return (
    <Panel title="Watch">
      <div className="ruled">
        <div className="padded">
          <Facts
            facts={{
              State: <Standing watch={watch} />,
              Follows: follow,
              Metric: metric && `${metric}, ${request.higherIsBetter ? "higher" : "lower"} is better`,
              Benchmarks: !metric && watch.metric && `All that match ${watch.metric}`,
              Runs: scheduleOf(watch),
              Next: paused ? "When it is resumed" : nextRunAt && exactTime(nextRunAt),
              Owner: owner,
            }}
          />
        </div>
        {options.length > 0 && (
          <code className="padded options">
            {options.map((option, at) => (
              <div key={at}>{option}</div>
            ))}
          </code>
        )}
      </div>
    </Panel>
  );
}
