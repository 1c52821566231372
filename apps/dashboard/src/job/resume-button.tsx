import { hasEnded, type ServiceJob } from "@cubisect/model";
import { Play } from "lucide-react";
import { cache } from "../service/cache.ts";
import { useWrite } from "../service/write.ts";
import { Refused } from "../ui/states.tsx";

/** Has a job that was cut short go on from its stored trials. */
export function ResumeButton({ job }: { job: ServiceJob }) {
  const { write, isPending, error } = useWrite(async (response) =>
    cache.setQueryData<ServiceJob>(["jobs", job.id], await response.json()),
  );
  // A watch has already taken its job's result.
  if (job.origin.kind === "watch" || !wasCutShort(job)) return null;
  return (
    <>
      <button
        type="button"
        title="Go on from the trials so far. A budget that was spent is granted once more"
        disabled={isPending}
        onClick={() => write(`/jobs/${job.id}/resume`)}
      >
        <Play /> Resume
      </button>
      <Refused error={error} />
    </>
  );
}

function wasCutShort({ state, verdict, request, trials, startedAt, finishedAt }: ServiceJob): boolean {
  if (state !== "done") return hasEnded(state);
  const { maxTrials, maxTime = Number.POSITIVE_INFINITY } = request;
  const seconds = startedAt && finishedAt ? (Date.parse(finishedAt) - Date.parse(startedAt)) / 1000 : 0;
  return verdict?.kind === "inconclusive" || trials.length >= maxTrials || seconds >= maxTime;
}
