import type { WatchSummary } from "@cubisect/model";
import { plural } from "@cubisect/wording";
import { BellRing, CirclePause, Clock, Eye } from "lucide-react";
import { Status } from "../ui/status.tsx";

export function Standing({ watch: { openAlerts, paused, lastPoint } }: { watch: WatchSummary }) {
  if (openAlerts > 0)
    return <Status look={{ label: plural(openAlerts, "alert"), icon: BellRing, tone: "bad" }} />;
  if (paused) return <Status look={{ label: "Paused", icon: CirclePause, tone: "plain" }} />;
  if (!lastPoint) return <Status look={{ label: "Starting", icon: Clock, tone: "plain" }} />;
  return <Status look={{ label: "Watching", icon: Eye, tone: "good" }} />;
}

/** "every 6h", or a cron expression. */
export function scheduleOf({ schedule }: WatchSummary): string {
  return schedule.includes(" ") ? `at ${schedule} UTC` : `every ${schedule}`;
}
