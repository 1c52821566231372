import type { WatchSummary } from "@cubisect/model";
import { plural } from "@cubisect/wording";
import { BellRing, CirclePause, Clock, Eye, TriangleAlert } from "lucide-react";
import { Notice } from "../ui/states.tsx";
import { type Look, OUTCOMES, STATES, Status } from "../ui/status.tsx";
import { exactTime } from "../ui/time.tsx";

export function Standing({ watch }: { watch: WatchSummary }) {
  const { openAlerts, paused } = watch;
  const alerts: Look = { label: plural(openAlerts, "alert"), icon: BellRing, tone: "bad" };
  return (
    <span className="row standings">
      {openAlerts > 0 && <Status look={alerts} />}
      {(openAlerts === 0 || paused) && <Status look={lookOfWatch(watch)} />}
    </span>
  );
}

/** A watch is green only while it would notice a change. */
function lookOfWatch({ paused, warning, openPoint, lastPoint }: WatchSummary): Look {
  if (paused) return { label: "Paused", icon: CirclePause, tone: "warn" };
  if (warning) return { label: "Warning", icon: TriangleAlert, tone: "warn" };
  if (openPoint?.waiting) return STATES.queued;
  if (!lastPoint) return { label: "Starting", icon: Clock, tone: "plain" };
  if (lastPoint.outcome === "fail") return { ...OUTCOMES.fail, label: "Failing" };
  return { label: "Watching", icon: Eye, tone: "good" };
}

/** What keeps a watch from noticing a change just now. */
export function Notices({ watch: { paused, warning, retryAt, openPoint } }: { watch: WatchSummary }) {
  const retry = openPoint
    ? "It is being tried again."
    : retryAt && `It is tried again at ${exactTime(retryAt)}.`;
  return (
    <>
      {paused && (
        <Notice tone="warn" icon={CirclePause}>
          This watch is paused. It takes no points until it is resumed.
        </Notice>
      )}
      {warning && (
        <Notice tone="warn" icon={TriangleAlert}>
          {warning} {retry}
        </Notice>
      )}
      {openPoint?.waiting && <Notice icon={Clock}>A point is queued. {openPoint.waiting}</Notice>}
    </>
  );
}

/** "every 6h", or a cron expression. */
export function scheduleOf({ schedule }: WatchSummary): string {
  return schedule.includes(" ") ? `at ${schedule} UTC` : `every ${schedule}`;
}
