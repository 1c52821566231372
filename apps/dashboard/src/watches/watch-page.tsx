import { type Alert, measuresSuite, type Watch, type WatchPoint } from "@cubisect/model";
import { useQuery } from "@tanstack/react-query";
import { group } from "d3-array";
import { Pause, Play, RotateCw } from "lucide-react";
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
import { Series } from "./series.tsx";
import { Standing, scheduleOf } from "./standing.tsx";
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
    </>
  );
  return (
    <Loaded query={query}>
      {(watch) => (
        <Page title={watch.name} actions={actions(watch)}>
          <Refused error={error} />
          <div className="with-aside">
            <div className="stack">
              <Alerts alerts={alerts} title="Alerts" />
              {measuresSuite(watch.request) && <Suite name={id} />}
              <Loaded query={points}>
                {(all) => <History watch={watch} points={all} alerts={alerts} />}
              </Loaded>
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
  const metric = measuresSuite(watch.request) ? null : watch.metric;
  const series = useMemo(() => {
    // A point that measured nothing names no hardware, and goes with the one before it.
    let current = points.find((point) => point.series)?.series;
    const ended = points.filter(({ outcome }) => outcome);
    return [...group(ended, (point) => (current = point.series ?? current))].reverse();
  }, [points]);
  if (points.length === 0) {
    return (
      <div className="panel">
        <Empty title="No points yet">The first comes when the watch next runs.</Empty>
      </div>
    );
  }
  return (
    <>
      {series.map(([hardware, ofSeries]) => (
        <Series
          key={hardware ?? ""}
          title={[metric ?? "Outcomes", metric && hardware].filter(Boolean).join(" on ")}
          metric={metric}
          points={ofSeries}
          alerts={alerts}
        />
      ))}
      <Panel title="Latest points">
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
            {points
              .slice(-10)
              .reverse()
              .map((point) => (
                <PointRow key={point.id} point={point} metric={metric} />
              ))}
          </tbody>
        </table>
      </Panel>
    </>
  );
}

function PointRow({ point, metric }: { point: WatchPoint; metric: string | null }) {
  const age = <Ago time={point.createdAt} />;
  return (
    <tr>
      <td>
        <PointResult point={point} metric={metric} />
      </td>
      <td className="clips">{point.candidate && <Candidate id={point.candidate} />}</td>
      <td className="clips muted">{point.reason}</td>
      <td className="number">{point.jobId ? <Link href={`/jobs/${point.jobId}`}>{age}</Link> : age}</td>
    </tr>
  );
}

function About({ watch }: { watch: Watch }) {
  const { follow, request, metric, nextRunAt, paused, owner } = watch;
  return (
    <Panel title="Watch">
      <div className="padded">
        <Facts
          facts={{
            State: <Standing watch={watch} />,
            Follows: follow,
            Repository: request.repo,
            Metric: metric && `${metric}, ${request.higherIsBetter ? "higher" : "lower"} is better`,
            Runs: scheduleOf(watch),
            Next: paused ? "When it is resumed" : nextRunAt && exactTime(nextRunAt),
            Owner: owner,
          }}
        />
      </div>
    </Panel>
  );
}
