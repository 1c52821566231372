import { hasEnded, type JobSummary } from "@cubisect/model";
import { plural } from "@cubisect/wording";
import { Link } from "wouter";
import { Candidate, OriginName } from "../ui/names.tsx";
import { lookOf, Status } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";

export function JobTable({ jobs }: { jobs: JobSummary[] }) {
  const place = (job: JobSummary) => (job.state === "running" ? 0 : (job.queuePosition ?? jobs.length));
  const underWay = jobs.filter(({ state }) => !hasEnded(state)).sort((a, b) => place(a) - place(b));
  const ended = jobs.filter(({ state }) => hasEnded(state));
  return (
    <table className="list cards jobs">
      <thead>
        <tr>
          <th>Verdict</th>
          <th>Job</th>
          <th>Culprit</th>
          <th>Axis</th>
          <th>GPU</th>
          <th>From</th>
          <th className="number">Age</th>
        </tr>
      </thead>
      <tbody>
        {[...underWay, ...ended].map((job) => (
          <Row key={job.id} job={job} />
        ))}
      </tbody>
    </table>
  );
}

function Row({ job }: { job: JobSummary }) {
  const line = lineOf(job);
  return (
    <tr className={hasEnded(job.state) ? undefined : "under-way"}>
      <td>
        <Status look={lookOf(job)}>{job.queuePosition && `Queued #${job.queuePosition}`}</Status>
      </td>
      <th scope="row" className="lead">
        <Link href={`/jobs/${job.id}`} className="clipped" title={line}>
          <span className="name">{job.title}</span>
          {job.kind !== "bisect" && <small> {job.kind}</small>}
          <span className={`clipped ${job.waiting ? "toned" : "muted"}`} data-tone="warn">
            {line}
          </span>
        </Link>
      </th>
      <td className="clips">{job.culprit && <Candidate id={job.culprit} />}</td>
      <td className="clips muted" title={job.axis}>
        {job.axis.replace(/\b([0-9a-f]{8})[0-9a-f]{32,56}\b/g, "$1")}
      </td>
      <td className="clips muted">{job.gpu?.replace(/^NVIDIA /, "")}</td>
      <td className="clips muted" title={`Submitted by ${job.submitter}`}>
        <OriginName origin={job.origin} />
      </td>
      <td className="number muted">
        <Ago time={job.createdAt} />
      </td>
    </tr>
  );
}

function lineOf({ state, waiting, error, verdict, trialCount }: JobSummary): string {
  if (state === "queued") return waiting ?? "Waiting for its turn";
  const trials = plural(trialCount, "trial");
  return (
    waiting ?? error ?? verdict?.summary ?? (state === "running" ? `${trials} so far` : `After ${trials}`)
  );
}
