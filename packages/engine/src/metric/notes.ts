import type { JobRequest, Trial } from "@cubisect/model";
import { listed } from "@cubisect/wording";
import { readingOf } from "./reading.ts";

/** Counts the trials of a whole job that gave no sample. */
export function metricNotes(request: JobRequest, trials: Trial[]): string[] {
  if (!request.metric) return [];
  const measuring = trials.filter(({ level }) => level !== "diagnosis");
  const dropped = measuring.filter(({ observation }) => readingOf(request, observation).kind === "disturbed");
  const causes = (["throttled", "shared"] as const).flatMap((cause) => {
    const { length } = dropped.filter(({ observation }) => observation.disturbed === cause);
    return length > 0 ? [`${length} while the GPU was ${cause}`] : [];
  });
  const crashes = measuring.filter(
    ({ outcome, observation }) => outcome === "other-failure" && observation.stage === "run",
  );
  return [
    ...(causes.length > 0 ? [`Samples were dropped: ${listed(causes)}.`] : []),
    ...crashes
      .slice(0, 1)
      .map(
        ({ reason }) =>
          `${crashes.length} of ${measuring.length} runs failed, and count as neither fast nor slow. The first: ${reason}`,
      ),
  ];
}
