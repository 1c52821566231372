import type { Alert, WatchPoint } from "@cubisect/model";
import { formatMetric, formatRatio, plural } from "@cubisect/wording";
import { bisector } from "d3-array";
import { scaleTime } from "d3-scale";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { memo, useMemo, useState } from "react";
import { Link } from "wouter";
import { Dots, type Frame, Plot } from "../charts/plot.tsx";
import { Candidate } from "../ui/names.tsx";
import { Panel } from "../ui/page.tsx";
import { OUTCOMES } from "../ui/status.tsx";
import { exactTime } from "../ui/time.tsx";
import { ALERTS } from "./alerts.tsx";
import { PointResult } from "./point-result.tsx";

type Timed = WatchPoint & { time: number };

const byTime = bisector(({ time }: Timed) => time);

/** One series over time. The pointer, or two buttons, pick the point that is read out below it. */
export function Series(props: {
  hardware?: string | null;
  metric: string | null;
  points: WatchPoint[];
  alerts: Alert[];
}) {
  const { hardware, metric, alerts } = props;
  const title = metric ?? "Outcomes";
  const points = useMemo(
    () => props.points.map((point) => ({ ...point, time: Date.parse(point.createdAt) })),
    [props.points],
  );
  const values = useMemo(() => points.flatMap(({ value }) => value ?? []), [points]);
  const [picked, pick] = useState<number>();
  const last = points.length - 1;
  const index = Math.min(picked ?? last, last);
  const point = points[index];
  if (!point) return null;

  const [start = 0, end = 0] = [points[0]?.time, points[last]?.time];
  const unit = points.findLast((one) => one.unit)?.unit;
  const margin = (end - start) * 0.02 || 60_000;
  const clock = scaleTime([start - margin, end + margin], [0, 1]);
  const marked = alerts.flatMap((alert) => {
    const at = points.find(({ id }) => id === alert.pointId);
    return at ? { alert, time: at.time } : [];
  });

  return (
    <Panel
      title={title}
      detail={[plural(points.length, "point"), metric && hardware].filter(Boolean).join(" on ")}
    >
      <Plot
        label={`${title} over time`}
        height={values.length > 0 ? 260 : 110}
        across={[start - margin, end + margin]}
        ticks={(room) =>
          clock.ticks(Math.ceil(room / 2)).map((at) => ({ at: Number(at), label: clock.tickFormat()(at) }))
        }
        values={values}
        format={(value) => formatMetric(value, metric ?? undefined, unit)}
        onPoint={(time) => pick(byTime.center(points, time))}
        over={({ x, top }) =>
          marked.map(({ alert, time }) => (
            <Link
              key={alert.id}
              href={`/jobs/${alert.job.id}`}
              className="flag"
              data-tone={ALERTS[alert.kind].tone}
              // A flag leans away from the nearer edge, which would cut it off.
              style={{ left: x(time), top, translate: `${-100 * clock(time)}% -100%` }}
              title={alert.summary}
            >
              {alert.ratio === null ? ALERTS[alert.kind].label : formatRatio(alert.ratio)}
            </Link>
          ))
        }
      >
        {(frame) => (
          <>
            {marked.map(({ alert, time }) => (
              <g key={alert.id} className="step" data-tone={ALERTS[alert.kind].tone}>
                <line x1={frame.x(time)} x2={frame.x(time)} y1={frame.top} y2={frame.bottom} />
              </g>
            ))}
            <Marks points={points} frame={frame} />
            <circle
              className="picked"
              r={4}
              cx={frame.x(point.time)}
              cy={point.value === null ? frame.bottom : frame.y(point.value)}
            />
          </>
        )}
      </Plot>
      <div className="row readout" aria-live="polite">
        <div>
          <button
            type="button"
            className="quiet"
            aria-label="The point before"
            onClick={() => pick(Math.max(0, index - 1))}
          >
            <ChevronLeft />
          </button>
          <button
            type="button"
            className="quiet"
            aria-label="The point after"
            onClick={() => pick(index + 1)}
          >
            <ChevronRight />
          </button>
        </div>
        <PointResult point={point} metric={metric} />
        {point.candidate && <Candidate id={point.candidate} />}
        <span className="muted">{exactTime(point.createdAt)}</span>
        {point.jobId && <Link href={`/jobs/${point.jobId}`}>Its job</Link>}
      </div>
    </Panel>
  );
}

const Marks = memo(function Marks({ points, frame: { x, y, bottom } }: { points: Timed[]; frame: Frame }) {
  const dots = points.flatMap(({ time, value }): [number, number][] =>
    value === null ? [] : [[x(time), y(value)]],
  );
  const isDense = dots.length > 200;
  const intervals = isDense
    ? []
    : points.flatMap(({ time, interval }) =>
        interval ? `M${x(time)} ${y(interval[0])}V${y(interval[1])}` : [],
      );
  return (
    <>
      {!isDense && dots.length > 0 && (
        <path className="trace" d={`M${dots.join("L")}${intervals.join("")}`} />
      )}
      <Dots className={isDense ? "sample fine" : "sample"} at={dots} />
      {Object.entries(OUTCOMES).map(([outcome, { tone }]) => (
        <path
          key={outcome}
          className="mark"
          data-tone={tone}
          d={points
            .filter((point) => point.value === null && point.outcome === outcome)
            .map(({ time }) => `M${x(time).toFixed(1)} ${bottom - 6}v${outcome === "pass" ? -8 : -28}`)
            .join("")}
        />
      ))}
    </>
  );
});
