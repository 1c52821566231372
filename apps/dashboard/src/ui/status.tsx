import type { Job, JobState, Outcome, Verdict } from "@cubisect/model";
import { VERDICT_TITLES } from "@cubisect/wording";
import {
  Ban,
  Check,
  CircleAlert,
  CircleCheck,
  CircleDotDashed,
  CircleHelp,
  CircleX,
  Clock,
  Contrast,
  Equal,
  type LucideIcon,
  Minus,
  TrendingDown,
  TriangleAlert,
  Wrench,
  X,
} from "lucide-react";
import type { ReactNode } from "react";

export type Tone = "plain" | "good" | "bad" | "warn" | "accent";

/** How a status is drawn. Each has its own word and icon, so that colour is never the only sign. */
export interface Look {
  label: string;
  icon: LucideIcon;
  tone: Tone;
}

export const VERDICTS: Record<Verdict["kind"], Look> = {
  regression: { label: VERDICT_TITLES.regression, icon: TrendingDown, tone: "bad" },
  fix: { label: VERDICT_TITLES.fix, icon: Wrench, tone: "good" },
  "always-fails": { label: VERDICT_TITLES["always-fails"], icon: CircleX, tone: "bad" },
  "never-fails": { label: VERDICT_TITLES["never-fails"], icon: CircleCheck, tone: "good" },
  "no-change": { label: VERDICT_TITLES["no-change"], icon: Equal, tone: "plain" },
  mixed: { label: VERDICT_TITLES.mixed, icon: Contrast, tone: "bad" },
  inconclusive: { label: VERDICT_TITLES.inconclusive, icon: CircleHelp, tone: "warn" },
};

export const STATES: Record<JobState, Look> = {
  queued: { label: "Queued", icon: Clock, tone: "plain" },
  running: { label: "Running", icon: CircleDotDashed, tone: "accent" },
  done: { label: "Done", icon: Check, tone: "plain" },
  failed: { label: "Error", icon: CircleAlert, tone: "warn" },
  cancelled: { label: "Cancelled", icon: Ban, tone: "plain" },
};

export const OUTCOMES: Record<Outcome, Look> = {
  pass: { label: "Pass", icon: Check, tone: "good" },
  fail: { label: "Fail", icon: X, tone: "bad" },
  "other-failure": { label: "Other failure", icon: TriangleAlert, tone: "warn" },
  untestable: { label: "Untestable", icon: Minus, tone: "plain" },
};

export function lookOf({
  kind,
  state,
  verdict,
}: Pick<Job, "kind" | "state"> & { verdict: Pick<Verdict, "kind"> | null }): Look {
  if (state !== "done" || !verdict) return STATES[state];
  // A sweep that shows a fix may have other cells that still fail.
  return kind === "sweep" && verdict.kind === "fix"
    ? { ...VERDICTS.fix, tone: "plain" }
    : VERDICTS[verdict.kind];
}

export function Status({ look, children }: { look: Look; children?: ReactNode }) {
  return (
    <span className="status" data-tone={look.tone}>
      <look.icon />
      {children ?? look.label}
    </span>
  );
}
