import type { WatchPoint } from "@cubisect/model";
import { formatMetric } from "@cubisect/wording";
import { OUTCOMES, STATES, Status } from "../ui/status.tsx";

export function PointResult({
  point: { value, unit, outcome, state },
  metric,
}: {
  point: WatchPoint;
  metric: string | null;
}) {
  if (value !== null) return <strong>{formatMetric(value, metric ?? undefined, unit)}</strong>;
  return <Status look={outcome ? OUTCOMES[outcome] : STATES[state]} />;
}
