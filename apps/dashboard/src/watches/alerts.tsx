import type { Alert, AlertPage } from "@cubisect/model";
import { useQuery } from "@tanstack/react-query";
import { sort } from "d3-array";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { fetchJson } from "../service/request.ts";
import { useWrite } from "../service/write.ts";
import { Candidate } from "../ui/names.tsx";
import { Panel } from "../ui/page.tsx";
import { Refused } from "../ui/states.tsx";
import { type Look, lookOf, OUTCOMES, Status, VERDICTS } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import "./watches.css";

export const ALERTS: Record<Alert["kind"], Look> = {
  failure: { ...OUTCOMES.fail, label: "Failure" },
  regression: VERDICTS.regression,
  fix: VERDICTS.fix,
  stalled: { label: "Stalled", icon: TriangleAlert, tone: "warn" },
};

export function useAlerts(filter: Record<string, string>): Alert[] {
  const { data } = useQuery({
    queryKey: ["alerts", filter],
    queryFn: () => fetchJson<AlertPage>(`/alerts?${new URLSearchParams(filter)}`),
    refetchInterval: 5000,
  });
  return data?.items ?? [];
}

const SHOWN_AT_FIRST = 5;

/** A list of alerts, the open ones first. With `named`, each shows its watch's name. */
export function Alerts({ alerts, title, named }: { alerts: Alert[]; title: string; named?: boolean }) {
  const acknowledge = useWrite();
  const [showsAll, setShowsAll] = useState(false);
  if (alerts.length === 0) return null;
  const sorted = sort(alerts, ({ acknowledgedAt }) => acknowledgedAt !== null);
  const shown = showsAll ? sorted : sorted.slice(0, SHOWN_AT_FIRST);
  return (
    <>
      <Refused error={acknowledge.error} />
      <Panel title={title}>
        <ul className="ruled alerts">
          {shown.map(({ id, kind, watch, summary, job, createdAt, acknowledgedBy }) => (
            <li key={id}>
              <Status look={ALERTS[kind]} />
              <div>
                <div>
                  {named && <Link href={`/watches/${watch}`}>{watch}: </Link>}
                  {summary}
                </div>
                <span className="muted">
                  <Ago time={createdAt} /> ·{" "}
                </span>
                <Link href={`/jobs/${job.id}`}>
                  {job.kind === "bisect" ? "Bisection" : "Job"}:{" "}
                  {job.culprit ? <Candidate id={job.culprit} /> : lookOf(job).label}
                </Link>
              </div>
              {acknowledgedBy ? (
                <span className="muted">Acknowledged by {acknowledgedBy}</span>
              ) : (
                <button
                  type="button"
                  disabled={acknowledge.isPending}
                  onClick={() => acknowledge.write(`/alerts/${id}/acknowledge`)}
                >
                  Acknowledge
                </button>
              )}
            </li>
          ))}
        </ul>
        {shown.length < alerts.length && (
          <button type="button" className="more" onClick={() => setShowsAll(true)}>
            Show all {alerts.length}
          </button>
        )}
      </Panel>
    </>
  );
}
