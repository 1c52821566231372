import { type Change, type Job, type MovedDependency, shortName, type Trial } from "@cubisect/model";
import { causeLabel } from "@cubisect/wording";
import { Candidate } from "../ui/names.tsx";
import { Panel, Scroll } from "../ui/page.tsx";

/** What differs between the environments on the two sides of each change, and what does not. */
export function Differences({ job }: { job: Job }) {
  return job.verdict?.changes.map((change) => {
    const rows = compare(job.trials, change);
    const differing = rows.filter(({ from, to }) => from !== to);
    // A metric's page leaves the table out if only the candidate itself differs.
    const isOnlyCandidate = job.request.metric && differing.length === 1 && !change.dependencies;
    if (differing.length === 0 || isOnlyCandidate) return null;
    const same = rows.flatMap(({ name, from, to }) => (to && from === to ? `${name} ${shortName(to)}` : []));
    return (
      <Panel
        key={change.to}
        title="Environments"
        detail={`from ${shortName(change.from)} to ${shortName(change.to)}`}
      >
        <Scroll label="What differs">
          <table className="list fitted">
            <thead>
              <tr>
                <th>What differs</th>
                <th>Before</th>
                <th>After</th>
              </tr>
            </thead>
            <tbody>
              {differing.map(({ name, from, to, cause }) => (
                <tr key={name}>
                  <th scope="row">
                    {name}{" "}
                    {cause ? (
                      <strong>{causeLabel(cause)}</strong>
                    ) : (
                      <span className="muted">{causeLabel(cause)}</span>
                    )}
                  </th>
                  <td className="muted">{from ? <Candidate id={from} /> : "none"}</td>
                  <td>{to ? <Candidate id={to} /> : "none"}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </Scroll>
        {same.length > 0 && (
          <details className="folded">
            <summary>The same on both sides ({same.length})</summary>
            <p className="muted">{same.join(" · ")}</p>
          </details>
        )}
      </Panel>
    );
  });
}

function compare(trials: Trial[], change: Change) {
  const [before, after] = [change.from, change.to].map((candidate) => {
    const seen = trials.find((trial) => trial.level === "axis" && trial.candidate === candidate)?.observation;
    return (
      seen?.environment &&
      new Map(Object.entries({ ...seen.environment.versions, arch: seen.environment.arch }))
    );
  });
  const names = before && after ? [...new Set([...before.keys(), ...after.keys()])] : [];
  const rows: MovedDependency[] = [
    ...names.map((name) => ({ name, from: before?.get(name) ?? null, to: after?.get(name) ?? null })),
    ...(change.dependencies ?? []),
  ];
  return [...new Map(rows.map((row) => [row.name, row])).values()].filter(({ from, to }) => from ?? to);
}
