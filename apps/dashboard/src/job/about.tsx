import type { RelatedJobs, ServiceJob } from "@cubisect/model";
import { portableInput } from "@cubisect/report";
import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { Link } from "wouter";
import { fetchJson } from "../service/request.ts";
import { duration } from "../ui/format.ts";
import { Facts, OriginName } from "../ui/names.tsx";
import { Panel } from "../ui/page.tsx";
import { Ago, Elapsed } from "../ui/time.tsx";

export function About({ job }: { job: ServiceJob }) {
  const { startedAt, finishedAt, request } = job;
  const { command } = useMemo(() => portableInput(request), [request]);
  const gpus = job.trials.flatMap(({ observation: { gpu } }) =>
    gpu ? `${gpu.model}, driver ${gpu.driver}` : [],
  );
  return (
    <Panel title="Job">
      <div className="ruled">
        <div className="padded">
          <Facts
            facts={{
              Submitted: <Ago time={job.createdAt} />,
              By: job.submitter,
              From: <OriginName origin={job.origin} />,
              Running: startedAt && !finishedAt && <Elapsed since={startedAt} />,
              Took:
                startedAt && finishedAt && duration((Date.parse(finishedAt) - Date.parse(startedAt)) / 1000),
              GPU: [...new Set(gpus)].join("; ") || (job.trials.length > 0 && "None used"),
            }}
          />
        </div>
        <code className="padded command">
          {command.split(/(?<= )(?=--)/).map((option, index) => (
            <span key={index}>{option}</span>
          ))}
        </code>
      </div>
    </Panel>
  );
}

/** Other jobs that found the same, so that duplicate reports show. */
export function Related({ job: { id, state, verdict } }: { job: ServiceJob }) {
  const { data } = useQuery({
    queryKey: ["jobs", id, "related", state],
    queryFn: () => fetchJson<RelatedJobs>(`/jobs/${id}/related`),
    enabled: verdict !== null,
  });
  if (!data?.items.length) return null;
  return (
    <Panel title="Related jobs">
      <ul className="ruled related">
        {data.items.map((other) => (
          <li key={other.id}>
            <Link href={`/jobs/${other.id}`} className="clipped">
              {other.title}
            </Link>
            <small>
              Same {other.shares.join(" and ")} · <Ago time={other.createdAt} />
            </small>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
