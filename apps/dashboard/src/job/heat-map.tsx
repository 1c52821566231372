import type { JobRequest, Matrix } from "@cubisect/model";
import { formatChange, formatMetric } from "@cubisect/wording";
import { extent, group } from "d3-array";
import { Panel, Scroll } from "../ui/page.tsx";
import { OUTCOMES, Status } from "../ui/status.tsx";
import { axisName, candidateName } from "./levels.ts";
import { useShowTrials } from "./trials.tsx";
import "./heat-map.css";

type Cell = Matrix["cells"][number];

/** A sweep's matrix: its longest axis across, and a row for each combination of the others. */
export function HeatMap({ matrix: { axes, cells }, request }: { matrix: Matrix; request: JobRequest }) {
  const { metric, higherIsBetter } = request;
  const showTrials = useShowTrials();
  const [across] = axes.toSorted((a, b) => b.candidates.length - a.candidates.length);
  if (!across) return null;
  const index = axes.indexOf(across);
  const down = axes.toSpliced(index, 1);
  const rows = group(
    cells,
    ({ at }) => at.toSpliced(index, 1).map(candidateName).join(" · "),
    ({ at }) => at[index],
  );
  const [least = 0, most = 0] = extent(cells, ({ value }) => value);
  const best = higherIsBetter ? most : least;
  // The scale has a least width, so that differences too small to report do not get strong colours.
  const span = Math.max(most - least, Math.abs(best) * request.minChange * 10) || 1;

  const draw = (cell?: Cell) => {
    if (!cell) return null;
    const { at, outcome, reason, value, unit } = cell;
    const look = OUTCOMES[outcome];
    const heat =
      value === undefined
        ? undefined
        : `color-mix(in srgb, var(--accent) ${4 + (36 * Math.abs(value - best)) / span}%, var(--surface))`;
    return (
      <button
        type="button"
        data-tone={look.tone}
        style={{ background: heat }}
        title={reason}
        aria-label={`${at.map(candidateName).join(", ")}: ${value === undefined ? look.label : formatMetric(value, metric, unit)}`}
        onClick={() => showTrials(at.join(" "))}
      >
        {value === undefined ? <look.icon /> : formatMetric(value, metric, unit)}
        {value !== undefined && (
          <small>{value === best ? "best" : best !== 0 && formatChange(value / best, best)}</small>
        )}
      </button>
    );
  };
  const legend = [...new Set(cells.filter(({ value }) => value === undefined).map(({ outcome }) => outcome))];

  return (
    <Panel
      title="Matrix"
      detail={
        [...down, across].map(({ name }) => axisName(name)).join(" × ") +
        (metric ? `, stronger colour is worse` : "")
      }
      actions={legend.map((outcome) => <Status key={outcome} look={OUTCOMES[outcome]} />)}
    >
      <Scroll label="The matrix" className="padded">
        <table className="heat-map">
          <thead>
            <tr>
              {down.length > 0 && <td />}
              {across.candidates.map((candidate) => (
                <th key={candidate} scope="col">
                  {candidateName(candidate)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...rows].map(([name, row]) => (
              <tr key={name}>
                {down.length > 0 && <th scope="row">{name}</th>}
                {across.candidates.map((candidate) => (
                  <td key={candidate}>{draw(row.get(candidate)?.[0])}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
    </Panel>
  );
}
