import type { PointPage, WatchList, WatchSummary } from "@cubisect/model";
import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { Link } from "wouter";
import { Sparkline } from "../charts/sparkline.tsx";
import { fetchJson } from "../service/request.ts";
import { Candidate } from "../ui/names.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { Alerts, useAlerts } from "./alerts.tsx";
import { PointResult } from "./point-result.tsx";
import { Standing, scheduleOf } from "./standing.tsx";

export default function WatchesPage() {
  const query = useQuery<WatchList>({ queryKey: ["watches"], refetchInterval: 5000 });
  const alerts = useAlerts({ acknowledged: "false" });
  const create = (
    <Link href="/new-watch" className="button">
      <Plus /> New watch
    </Link>
  );
  return (
    <Page title="Watches" actions={create}>
      <Alerts alerts={alerts} title="Open alerts" named />
      <div className="panel">
        <Loaded query={query}>
          {({ items }) => (items.length > 0 ? <WatchTable watches={items} /> : <NoWatches />)}
        </Loaded>
      </div>
    </Page>
  );
}

function NoWatches() {
  return (
    <Empty title="No watches yet">
      <p>
        A watch runs a reproducer on the newest commit or release, on a schedule. When it breaks or slows
        down, the watch bisects the change and raises an alert.
      </p>
    </Empty>
  );
}

function WatchTable({ watches }: { watches: WatchSummary[] }) {
  return (
    <table className="list cards">
      <thead>
        <tr>
          <th style={{ width: 132 }}>State</th>
          <th>Watch</th>
          <th style={{ width: 200 }}>Recent points</th>
          <th style={{ width: 124 }}>Latest</th>
          <th style={{ width: 100 }}>At</th>
          <th style={{ width: 110 }} className="number">
            Last run
          </th>
        </tr>
      </thead>
      <tbody>
        {watches.map((watch) => (
          <Row key={watch.name} watch={watch} />
        ))}
      </tbody>
    </table>
  );
}

function Row({ watch }: { watch: WatchSummary }) {
  const { name, title, follow, metric, lastPoint } = watch;
  const { data } = useQuery({
    queryKey: ["watches", name, "recent", lastPoint?.id],
    queryFn: () => fetchJson<PointPage>(`/watches/${name}/points?limit=40`),
  });
  const trouble = watch.warning ?? watch.openPoint?.waiting;
  const current = data?.items.find(({ series }) => series)?.series;
  const recent =
    data?.items.filter(
      ({ id, outcome, series }) => outcome && id >= watch.since && (!series || series === current),
    ) ?? [];
  return (
    <tr>
      <td>
        <Standing watch={watch} />
      </td>
      <th scope="row" className="lead">
        <Link href={`/watches/${name}`} className="clipped">
          <span className="name">{name}</span>
          <span className="muted clipped">
            {metric && `${metric} of `}
            {title} on {follow}, {scheduleOf(watch)}
          </span>
        </Link>
        {trouble && (
          <small className="clipped trouble" title={trouble}>
            {trouble}
          </small>
        )}
      </th>
      <td className="lead">
        <Sparkline points={recent.toReversed()} />
      </td>
      <td>{lastPoint && <PointResult point={lastPoint} metric={metric} />}</td>
      <td className="clips">{lastPoint?.candidate && <Candidate id={lastPoint.candidate} />}</td>
      <td className="number muted">{lastPoint && <Ago time={lastPoint.createdAt} />}</td>
    </tr>
  );
}
