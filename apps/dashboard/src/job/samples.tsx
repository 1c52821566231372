import { type Change, type Job, required, unitOf } from "@cubisect/model";
import { formatMetric, formatRatio, plural } from "@cubisect/wording";
import { group, quantile } from "d3-array";
import { Dots, type Frame, Plot } from "../charts/plot.tsx";
import { Panel } from "../ui/page.tsx";
import { VERDICTS } from "../ui/status.tsx";
import { candidateName } from "./levels.ts";

/** Every sample of a metric, by candidate, with the steps marked. */
export function Samples({ job, metric }: { job: Job; metric: string }) {
  const levels = levelsOf(job, metric);
  const unit = unitOf(metric, job.trials);
  const values = levels.flatMap(({ samples }) => samples);
  if (values.length === 0) return null;
  const names = levels.map(({ candidate }) => candidate);
  const ticks = (room: number) => {
    const longest = Math.max(8, ...names.map((name) => candidateName(name).length));
    const every = Math.ceil((names.length / room) * (longest / 8));
    return names.flatMap((name, at) => (at % every === 0 ? { at, label: candidateName(name) } : []));
  };
  return (
    <Panel
      title={metric}
      detail={`${plural(values.length, "sample")} of ${plural(names.length, "candidate")}`}
    >
      <Plot
        label={`${metric} of each candidate. The trials below list every sample.`}
        height={260}
        across={[-0.5, names.length - 0.5]}
        ticks={ticks}
        values={[...values, ...levels.flatMap(({ interval }) => interval)]}
        format={(value) => formatMetric(value, metric, unit)}
      >
        {(frame) => {
          const { x, y } = frame;
          const reach = Math.min(18, (x(1) - x(0)) * 0.4);
          const spread = (index: number, count: number) =>
            count > 1 ? (index / (count - 1) - 0.5) * 1.4 * reach : 0;
          return (
            <>
              {job.verdict?.changes.map((change) => (
                <StepMark key={change.to} change={change} names={names} frame={frame} />
              ))}
              {levels.map(({ candidate, value, interval: [low, high] }, at) => (
                <g key={candidate}>
                  <title>{`${candidateName(candidate)}: ${formatMetric(value, metric, unit)}`}</title>
                  <rect
                    className="interval"
                    x={x(at) - reach}
                    width={2 * reach}
                    y={y(high)}
                    height={y(low) - y(high)}
                  />
                  <path className="level" d={`M${x(at) - reach} ${y(value)}h${2 * reach}`} />
                </g>
              ))}
              <Dots
                className={values.length > 400 ? "sample fine" : "sample"}
                at={levels.flatMap(({ samples }, at) =>
                  samples.map((sample, index): [number, number] => [
                    x(at) + spread(index, samples.length),
                    y(sample),
                  ]),
                )}
              />
            </>
          );
        }}
      </Plot>
      <small className="caption">
        Dots are samples.{" "}
        {job.verdict?.matrix
          ? "Each line is the estimate, and each band its interval."
          : "Each line is their median, and each band their middle half."}{" "}
        {job.request.higherIsBetter ? "Higher" : "Lower"} is better.
      </small>
    </Panel>
  );
}

/** The measured candidates, in order. */
function levelsOf({ trials, searches, verdict }: Job, metric: string) {
  const measured = group(
    trials.filter(({ level, metrics }) => level === "axis" && metric in metrics),
    ({ candidate }) => candidate,
  );
  const cells = new Map(verdict?.matrix?.cells.map((cell) => [cell.at.join(" "), cell]));
  const points =
    searches.find(({ level }) => level === "axis")?.points.map(({ candidate }) => candidate) ?? [];
  return [...new Set([...cells.keys(), ...points, ...measured.keys()])].flatMap((candidate) => {
    const samples = measured.get(candidate)?.flatMap(({ metrics }) => metrics[metric] ?? []);
    if (!samples) return [];
    const at = (share: number) => required(quantile(samples, share), "A candidate's sample");
    const { value = at(0.5), interval = [at(0.25), at(0.75)] as const } = cells.get(candidate) ?? {};
    return { candidate, samples, value, interval };
  });
}

function StepMark({ change, names, frame }: { change: Change; names: string[]; frame: Frame }) {
  const { x, top, bottom } = frame;
  const [from, to] = [names.indexOf(change.from), names.indexOf(change.to)];
  if (from < 0 || to < 0) return null;
  const [left, right] = [x(from + 0.5), x(to - 0.5)];
  const { label, tone } = VERDICTS[change.kind];
  return (
    <g className="step" data-tone={tone}>
      <rect x={left} width={Math.max(0, right - left)} y={top} height={bottom - top} />
      <line x1={right} x2={right} y1={top} y2={bottom} />
      <text x={right} y={top - 6} textAnchor="middle">
        {typeof change.ratio === "number" ? formatRatio(change.ratio) : label}
      </text>
    </g>
  );
}
