import type { WorkerGpu, WorkerInfo, WorkerList } from "@cubisect/model";
import { plural } from "@cubisect/wording";
import { useQuery } from "@tanstack/react-query";
import { CircleCheck, CirclePause, CircleStop, TriangleAlert, Unplug } from "lucide-react";
import { Link } from "wouter";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Look, Status } from "../ui/status.tsx";
import { Ago, Elapsed } from "../ui/time.tsx";

type Worker = WorkerList["items"][number];

const LOOKS: Record<WorkerInfo["state"], Look> = {
  online: { label: "Online", icon: CircleCheck, tone: "good" },
  draining: { label: "Draining", icon: CirclePause, tone: "warn" },
  lost: { label: "Lost", icon: Unplug, tone: "bad" },
  stopped: { label: "Stopped", icon: CircleStop, tone: "plain" },
};
const UNHEALTHY: Look = { label: "Out of service", icon: TriangleAlert, tone: "bad" };

export function WorkersPage() {
  const query = useQuery<WorkerList>({ queryKey: ["workers"], refetchInterval: 2000 });
  return (
    <Page title="Workers" actions={query.data && <Totals workers={query.data.items} />}>
      <div className="panel">
        <Loaded query={query}>
          {({ items }) => (items.length > 0 ? <WorkerTable workers={items} /> : <NoWorkers />)}
        </Loaded>
      </div>
    </Page>
  );
}

function Totals({ workers }: { workers: Worker[] }) {
  const online = workers.filter(({ state }) => state === "online");
  const gpus = online.flatMap(({ gpus }) => gpus).filter(({ healthy }) => healthy);
  return (
    <span className="muted">
      {online.length} online · {plural(gpus.length, "healthy GPU")}
    </span>
  );
}

function NoWorkers() {
  return (
    <Empty title="No worker has registered">
      <p>
        Jobs wait until one does. Run <code>cubisect worker --server {origin}</code> on a machine, with a
        token of the role worker in <code>CUBISECT_TOKEN</code>.
      </p>
    </Empty>
  );
}

function WorkerTable({ workers }: { workers: Worker[] }) {
  const rank = ({ state }: Worker) => Object.keys(LOOKS).indexOf(state);
  return (
    <table className="list cards">
      <thead>
        <tr>
          <th style={{ width: 132 }}>Health</th>
          <th style={{ width: "24%" }}>Worker</th>
          <th style={{ width: "28%" }}>GPUs</th>
          <th>Doing</th>
          <th className="number" style={{ width: 110 }}>
            Last seen
          </th>
        </tr>
      </thead>
      <tbody>
        {workers
          .toSorted((a, b) => rank(a) - rank(b) || a.host.localeCompare(b.host, "en", { numeric: true }))
          .map((worker) => (
            <Row key={worker.id} worker={worker} />
          ))}
      </tbody>
    </table>
  );
}

function Row({ worker }: { worker: Worker }) {
  return (
    <tr>
      <td>
        <Status look={LOOKS[worker.state]} />
      </td>
      <th scope="row" className="lead">
        <span className="name clipped">{worker.name}</span>
        <span className="muted">
          {plural(worker.slots, "slot")} · {worker.remote && "remote · "}started{" "}
          <Ago time={worker.startedAt} />
        </span>
      </th>
      <td className="lead">
        {worker.gpus.length === 0 && <span className="muted">No GPU</span>}
        {worker.gpus.map((gpu) => (
          <GpuLine key={gpu.uuid} gpu={gpu} />
        ))}
      </td>
      <td className="lead">
        {worker.doing.length === 0 && worker.state === "online" && <span className="muted">Idle</span>}
        {worker.doing.map(({ jobId, title, what, since }) => (
          <div key={`${jobId} ${what} ${since}`} className="clipped">
            <Link href={`/jobs/${jobId}`}>{title}</Link>
            <div className="muted clipped">
              {what} · <Elapsed since={since} />
            </div>
          </div>
        ))}
      </td>
      <td className="number muted">
        <Ago time={worker.lastSeenAt} />
      </td>
    </tr>
  );
}

function GpuLine({ gpu }: { gpu: WorkerGpu }) {
  return (
    <div title={gpu.uuid}>
      <div className="row">
        {gpu.model} {!gpu.healthy && <Status look={UNHEALTHY} />}
      </div>
      <span className="muted">
        {gpu.arch} · driver {gpu.driver} · CUDA {gpu.cuda}
      </span>
    </div>
  );
}
