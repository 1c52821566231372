import type { WatchPoint } from "@cubisect/model";
import { extent } from "d3-array";
import { scaleLinear } from "d3-scale";
import { OUTCOMES } from "../ui/status.tsx";
import "./charts.css";

const [WIDTH, HEIGHT] = [168, 32];

/** Values as a line. A point with none is a tick: short for a pass, and tall for anything else. */
export function Sparkline({ points }: { points: Pick<WatchPoint, "id" | "value" | "outcome">[] }) {
  if (points.length === 0) return null;
  const [least = 0, most = 0] = extent(points, ({ value }) => value);
  const slack = Math.abs(most) * 0.01;
  const x = scaleLinear([0, Math.max(points.length - 1, 12)], [2, WIDTH - 2]);
  const y = scaleLinear([least - slack, most + slack], [HEIGHT - 2, 2]);
  const line = points.flatMap(({ value }, at) => (value === null ? [] : `${x(at)} ${y(value)}`));
  const failures = points.filter(({ outcome }) => outcome !== "pass").length;
  return (
    <div className="plot">
      <svg
        role="img"
        aria-label={`${points.length} points, of which ${failures} did not pass`}
        width={WIDTH}
        height={HEIGHT}
      >
        {line.length > 0 && <path className="trace" d={`M${line.join("L")}h0.1`} />}
        {points.map(
          ({ id, value, outcome }, at) =>
            value === null &&
            outcome && (
              <path
                key={id}
                className="mark"
                data-tone={OUTCOMES[outcome].tone}
                d={`M${x(at)} ${HEIGHT - 8}v${outcome === "pass" ? -6 : -18}`}
              />
            ),
        )}
      </svg>
    </div>
  );
}
