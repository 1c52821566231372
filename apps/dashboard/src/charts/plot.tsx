import { extent } from "d3-array";
import { type ScaleLinear, scaleLinear } from "d3-scale";
import { type PointerEvent, type ReactNode, useLayoutEffect, useMemo, useRef, useState } from "react";
import "./charts.css";

export interface Frame {
  x: ScaleLinear<number, number>;
  y: ScaleLinear<number, number>;
  top: number;
  bottom: number;
}

interface Props {
  /** A description of the chart for screen readers. */
  label: string;
  height: number;
  across: [number, number];
  /** Gives the horizontal axis's ticks, at most as many as there is room for. */
  ticks: (room: number) => { at: number; label: string }[];
  /** All that the vertical axis must cover. */
  values: number[];
  format: (value: number) => string;
  onPoint?: (across: number) => void;
  /** Links and the like, laid over the picture. */
  over?: (frame: Frame) => ReactNode;
  children: (frame: Frame) => ReactNode;
}

const MARGIN = { top: 28, right: 16, bottom: 28, left: 76 };

/** The axes and grid of a chart that is as wide as its place. */
export function Plot({ label, height, across, ticks, values, format, onPoint, over, children }: Props) {
  const [ref, width] = useWidth();
  const [least = 0, most = 0] = extent(values);
  const [start, end] = across;
  const right = width - MARGIN.right;
  // The frame is memoized, so that moving the pointer does not redraw thousands of marks.
  const frame = useMemo((): Frame => {
    // Noise of a thousandth should look flat, and not fill the chart.
    const padding = Math.max((most - least) * 0.1, Math.abs(most) * 0.005) || 1;
    const floor = least < 0 ? least - padding : Math.max(0, least - padding);
    const [top, bottom] = [MARGIN.top, height - MARGIN.bottom];
    const x = scaleLinear([start, end], [MARGIN.left, right]);
    return { x, y: scaleLinear([floor, most + padding], [bottom, top]), top, bottom };
  }, [least, most, start, end, right, height]);
  const { x, y, bottom } = frame;
  const point = ({ clientX, currentTarget }: PointerEvent) =>
    onPoint?.(x.invert(clientX - currentTarget.getBoundingClientRect().left));

  return (
    <div ref={ref} className="plot" style={{ height }}>
      {width > 0 && (
        <svg
          role="img"
          aria-label={label}
          width={width}
          height={height}
          onPointerDown={point}
          onPointerMove={point}
        >
          {values.length > 0 &&
            y.ticks(4).map((value) => (
              <g key={value} transform={`translate(0 ${Math.round(y(value)) + 0.5})`}>
                <line className="grid" x1={MARGIN.left} x2={right} />
                <text x={MARGIN.left - 8} dy="0.32em" textAnchor="end">
                  {format(value)}
                </text>
              </g>
            ))}
          <path className="axis" d={`M${MARGIN.left} ${bottom + 0.5}H${right}`} />
          {ticks(Math.max(2, Math.floor((right - MARGIN.left) / 72))).map(({ at, label }) => (
            <text key={at} x={x(at)} y={bottom + 18} textAnchor="middle">
              {label}
            </text>
          ))}
          {children(frame)}
        </svg>
      )}
      {width > 0 && over?.(frame)}
    </div>
  );
}

/** Any number of dots, as one element. */
export function Dots({ at, className }: { at: [x: number, y: number][]; className: string }) {
  return (
    <path
      className={`dots ${className}`}
      d={at.map(([x, y]) => `M${x.toFixed(1)} ${y.toFixed(1)}h0`).join("")}
    />
  );
}

function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(ref.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (ref.current) observer.observe(ref.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return [ref, width] as const;
}
