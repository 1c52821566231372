import { Outcome, type SearchView, shortName } from "@cubisect/model";
import { formatConfidence, plural } from "@cubisect/wording";
import { LoaderCircle } from "lucide-react";
import { useCallback } from "react";
import { Panel, Scroll } from "../ui/page.tsx";
import { OUTCOMES } from "../ui/status.tsx";
import { type Column, columnsOf } from "./columns.ts";
import { axisName, LEVELS } from "./levels.ts";
import type { LiveJob } from "./live-job.ts";
import { useShowTrials } from "./trials.tsx";
import "./searches.css";

export function Searches({ job }: { job: LiveJob }) {
  // Once a metric's steps are found, the chart of its samples takes the place of this table.
  const isCharted = job.request.metric && job.state === "done";
  const shown = job.searches.filter(
    ({ level, points }) => points.length > 0 && !(isCharted && level === "axis"),
  );
  return shown.map((search) => <Search key={search.level} job={job} search={search} />);
}

function Search({ job, search }: { job: LiveJob; search: SearchView }) {
  const { level, axis, total } = search;
  const showTrials = useShowTrials();
  const trials = job.trials.filter((trial) => trial.level === level);
  const running =
    job.underWay?.filter((trial) => trial.level === level).map(({ candidate }) => candidate) ?? [];
  const culprits = (job.verdict?.changes ?? []).flatMap((change) =>
    level === "axis" ? change.suspects : (change.commitSuspects ?? change.commit ?? []),
  );
  const columns = columnsOf(search, trials, [...running, ...culprits.slice(0, 8)]);
  const outcomes = Outcome.options.filter(
    (outcome) =>
      outcome === "pass" || outcome === "fail" || trials.some((trial) => trial.outcome === outcome),
  );
  const isCulprit = ({ candidate }: Column) => culprits.some((culprit) => culprit === candidate);
  const classOf = (column: Column) =>
    isCulprit(column) ? "culprit" : column.candidate ? undefined : "stretch";
  const tested = columns.filter((column) => column.trials.length > 0).length;
  const centre = useCallback((cell: HTMLElement | null) => {
    const view = cell?.closest(".scroll");
    if (cell && view) view.scrollLeft = cell.offsetLeft - view.clientWidth * 0.55;
  }, []);

  return (
    <Panel
      title={`${level === "axis" ? axisName(axis) : LEVELS[level]} search`}
      detail={`${tested} of ${plural(total, "candidate")} tested, old to new`}
    >
      <Scroll label="The candidates and their trials">
        <table
          className={`search-table ${columns.filter(({ candidate }) => candidate).length > 13 ? "crowded" : ""}`}
        >
          <tbody>
            <tr className="chances">
              <th scope="row">Chance of being the culprit</th>
              {columns.map((column) => (
                <td key={column.position} className={classOf(column)}>
                  <Chance probability={column.probability} />
                </td>
              ))}
            </tr>
            {outcomes.map((outcome) => (
              <tr key={outcome}>
                <th scope="row">{OUTCOMES[outcome].label}</th>
                {columns.map((column) => (
                  <td key={column.position} className={classOf(column)}>
                    <Tally outcome={outcome} column={column} />
                  </td>
                ))}
              </tr>
            ))}
            <tr className="names">
              <th scope="row">
                <span className="unseen">Candidate</span>
              </th>
              {columns.map((column) => {
                const { candidate, count, position } = column;
                return (
                  <th
                    key={position}
                    scope="col"
                    className={classOf(column)}
                    ref={column === columns.find(isCulprit) ? centre : undefined}
                  >
                    {candidate ? (
                      <button
                        type="button"
                        title={candidate}
                        disabled={column.trials.length === 0}
                        onClick={() => showTrials(candidate)}
                      >
                        <span>{shortName(candidate).split("/").at(-1)}</span>
                      </button>
                    ) : (
                      <span title={`${plural(count, "candidate")}, not tested`}>+{count}</span>
                    )}
                    {candidate && running.includes(candidate) && (
                      <LoaderCircle role="img" aria-label="Being tested" />
                    )}
                  </th>
                );
              })}
            </tr>
          </tbody>
        </table>
      </Scroll>
    </Panel>
  );
}

function Chance({ probability }: { probability: number }) {
  return (
    <div className="chance">
      {probability >= 0.01 &&
        (probability > 0.99 ? formatConfidence(probability) : `${Math.floor(probability * 100)}%`)}
      <i style={{ height: Math.min(1, probability) * 48 }} />
    </div>
  );
}

function Tally({ outcome, column }: { outcome: Outcome; column: Column }) {
  const count = column.trials.filter((trial) => trial.outcome === outcome).length;
  if (count === 0) return null;
  const { icon: Icon, tone } = OUTCOMES[outcome];
  return (
    <span className="tally" data-tone={tone}>
      <Icon />
      <span className={count === 1 ? "unseen" : undefined}>{count}</span>
    </span>
  );
}
