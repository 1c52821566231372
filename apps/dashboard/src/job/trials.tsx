import { Outcome, type Trial, unitOf } from "@cubisect/model";
import { formatMetric, unappliedPatches } from "@cubisect/wording";
import { sum } from "d3-array";
import { ChevronDown, ChevronRight, X } from "lucide-react";
import { useState } from "react";
import { Choice } from "../ui/field.tsx";
import { duration } from "../ui/format.ts";
import { Panel } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";
import { OUTCOMES, Status } from "../ui/status.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { candidateName, LEVELS } from "./levels.ts";
import type { LiveJob } from "./live-job.ts";
import { TrialDetail } from "./trial-detail.tsx";

const AT_FIRST = 20;

/** Gives a function that narrows the list to one candidate's trials, and brings it into view. */
export function useShowTrials() {
  const [, change] = useUrlState();
  return (candidate: string) => {
    change({ candidate, outcome: "" });
    document.getElementById("trials")?.scrollIntoView({ block: "nearest" });
  };
}

export function Trials({ job }: { job: LiveJob }) {
  const [params, change] = useUrlState();
  const [limit, setLimit] = useState(AT_FIRST);
  const { candidate, outcome = "", trial: open } = Object.fromEntries(params);
  // Of a reduction's hundreds of trials, the last are those of what is left of the reproducer.
  const isNewestFirst = job.kind === "reduce";
  const ordered = isNewestFirst ? job.trials.toReversed() : job.trials;
  const ofCandidate = ordered.filter((trial) => !candidate || trial.candidate === candidate);
  const matching = ofCandidate.filter((trial) => !outcome || trial.outcome === outcome);
  const shown = matching.filter((trial, index) => index < limit || String(trial.number) === open);
  const counts = Outcome.options.flatMap((one) => {
    const count = ofCandidate.filter((trial) => trial.outcome === one).length;
    return count > 0 ? [[one, `${OUTCOMES[one].label} ${count}`] as const] : [];
  });
  const running = job.underWay?.map((trial) => candidateName(trial.candidate)).join(", ");

  const filters = (
    <>
      {candidate && (
        <button type="button" title="Show every candidate" onClick={() => change({ candidate: "" })}>
          <code>{candidateName(candidate)}</code> <X />
        </button>
      )}
      {(counts.length > 1 || outcome) && (
        <Choice
          label="Outcome"
          options={[["", "All"], ...counts]}
          value={outcome}
          onChange={(to) => change({ outcome: to })}
        />
      )}
    </>
  );
  return (
    <Panel
      id="trials"
      title="Trials"
      detail={[
        job.trials.length.toLocaleString("en"),
        isNewestFirst && "newest first",
        running && `and testing ${running}`,
      ]
        .filter(Boolean)
        .join(", ")}
      actions={filters}
    >
      {shown.length === 0 && (
        <Empty title={job.trials.length > 0 ? "No trial matches" : "No trial has ended"} />
      )}
      <ol className="ruled trials">
        {shown.map((trial) => {
          const isOpen = String(trial.number) === open;
          return (
            <li key={trial.number}>
              <button
                type="button"
                className="trial"
                aria-expanded={isOpen}
                onClick={() => change({ trial: isOpen ? "" : String(trial.number) })}
              >
                {isOpen ? <ChevronDown /> : <ChevronRight />}
                <TrialLine trial={trial} metric={job.request.metric} />
              </button>
              {isOpen && <TrialDetail job={job} trial={trial} />}
            </li>
          );
        })}
      </ol>
      {matching.length > shown.length && (
        <button type="button" className="more" onClick={() => setLimit(limit * 4)}>
          Show more ({(matching.length - shown.length).toLocaleString("en")} left)
        </button>
      )}
    </Panel>
  );
}

function TrialLine({ trial, metric }: { trial: Trial; metric?: string }) {
  const { number, level, candidate, outcome, reason, metrics, observation } = trial;
  const value = metric !== undefined && outcome === "pass" ? metrics[metric] : undefined;
  const seconds = sum(Object.values(observation.seconds));
  const remarks = [unappliedPatches(observation), observation.reusedTree && "reused tree"].filter(Boolean);
  return (
    <>
      <span className="muted ordinal">{number}</span>
      <span className="clipped" title={candidate}>
        {level !== "axis" && <span className="muted">{LEVELS[level]} </span>}
        <code>{candidateName(candidate)}</code>
      </span>
      <Status look={OUTCOMES[outcome]} />
      <span className="clipped muted reason">
        {value !== undefined && (
          <strong>{formatMetric(value, metric, metric && unitOf(metric, [trial]))} </strong>
        )}
        {remarks.length > 0 && `(${remarks.join("; ")}) `}
        {reason}
        {observation.disturbed && ` (GPU ${observation.disturbed})`}
      </span>
      <span className="muted spent wide-only">{seconds > 0 ? duration(seconds) : "cached"}</span>
    </>
  );
}
