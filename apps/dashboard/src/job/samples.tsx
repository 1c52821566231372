import { type Change, type Job, measuresSuite, required, unitOf } from "@cubisect/model";
import { candidateResults, formatChange, formatMetric, plural } from "@cubisect/wording";
import { quantile, sum } from "d3-array";
import { Dots, type Frame, Plot } from "../charts/plot.tsx";
import { capitalised } from "../ui/format.ts";
import { Panel } from "../ui/page.tsx";
import { OUTCOMES, Status, VERDICTS } from "../ui/status.tsx";
import { candidateName } from "./levels.ts";

/** Why a trial gave no sample. With a metric, only one that is too slow counts as failing. */
const MISSES = {
  fail: { ...OUTCOMES.fail, label: "Over the time limit" },
  "other-failure": { ...OUTCOMES["other-failure"], label: "Failed" },
  untestable: OUTCOMES.untestable,
};

/** Every sample of a metric, by candidate, with the steps marked, and the candidates whose trials gave none. */
export function Samples({ job, metric }: { job: Job; metric: string }) {
  // A suite has many values to a trial, and its own table.
  if (measuresSuite(job.request)) return null;
  const levels = levelsOf(job);
  const unit = unitOf(metric, job.trials);
  const values = levels.flatMap(({ samples }) => samples);
  const misses = new Set(levels.flatMap(({ outcome }) => (outcome === "pass" ? [] : [MISSES[outcome]])));
  if (values.length === 0 && (levels.length < 2 || misses.size === 0)) return null;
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
      actions={[...misses].map((look) => <Status key={look.label} look={look} />)}
    >
      <Plot
        label={`${metric} of each candidate. The trials below list every sample.`}
        height={260}
        across={[-0.5, names.length - 0.5]}
        ticks={ticks}
        values={[...values, ...levels.flatMap(({ estimate }) => estimate?.band ?? [])]}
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
              {levels.map(({ candidate, estimate }, at) => {
                if (!estimate) return null;
                const { value, band: [low, high] = [value, value] } = estimate;
                return (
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
                );
              })}
              {levels.map(({ candidate, outcome, reason }, at) => {
                if (outcome === "pass") return null;
                const { icon: Icon, label, tone } = MISSES[outcome];
                return (
                  <g key={candidate} className="miss" data-tone={tone}>
                    <title>{[candidateName(candidate), reason ?? label].join(": ")}</title>
                    <rect x={x(at) - 8} y={frame.top} width={16} height={16} />
                    <Icon x={x(at) - 8} y={frame.top} size={16} />
                  </g>
                );
              })}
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
      <small className="caption">{captionOf(job, levels)}</small>
    </Panel>
  );
}

/** The candidates in order. Those that gave no value have no `estimate`. */
function levelsOf(job: Job) {
  const cells = new Map(job.verdict?.matrix?.cells.map((cell) => [cell.at.join(" ") || undefined, cell]));
  return candidateResults(job, "axis").map((result) => {
    const { candidate, samples } = result;
    // The one cell of a single environment names no candidate.
    const cell = cells.get(candidate) ?? cells.get(undefined);
    const value = cell ? cell.value : result.value;
    const at = (share: number) => required(quantile(samples, share), "A candidate's sample");
    const estimate =
      value === undefined
        ? undefined
        : { value, band: cell ? cell.interval : ([at(0.25), at(0.75)] as const) };
    return { ...result, estimate };
  });
}

function captionOf({ verdict, request }: Job, levels: ReturnType<typeof levelsOf>): string {
  const samples = sum(levels, (level) => level.samples.length);
  const each = levels.length > 1 ? "each" : "the";
  const [line, band] = verdict?.matrix
    ? ["the estimate", "its interval"]
    : ["their median", "their middle half"];
  const hasBands = levels.some(({ estimate }) => estimate?.band && estimate.band[0] < estimate.band[1]);
  const sentences = [
    samples === 1 && "The dot is the only sample.",
    samples > 1 &&
      `Dots are samples. ${capitalised(each)} line is ${line}${hasBands ? `, and ${each} band ${band}` : ""}.`,
    levels.length > 1 && `${request.higherIsBetter ? "Higher" : "Lower"} is better.`,
  ];
  return sentences.filter(Boolean).join(" ");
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
        {typeof change.ratio === "number" ? formatChange(change.ratio, change.levels?.from ?? 1) : label}
      </text>
    </g>
  );
}
