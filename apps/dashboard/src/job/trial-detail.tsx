import { type Ending, type Job, shortName, type Trial, unitOf } from "@cubisect/model";
import { formatMetric } from "@cubisect/wording";
import { useQuery } from "@tanstack/react-query";
import stripAnsi from "strip-ansi";
import { duration } from "../ui/format.ts";
import { Facts } from "../ui/names.tsx";
import { Scroll } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { KernelTable } from "./kernel-table.tsx";

export function TrialDetail({ job, trial }: { job: Job; trial: Trial }) {
  const query = useQuery<Trial>({
    queryKey: ["jobs", job.id, "trials", trial.number],
    staleTime: Number.POSITIVE_INFINITY,
  });
  const { stage, ending, cudaError, findings, environment, gpu, seconds, notes, kernels } = trial.observation;
  const { patches, reusedTree } = trial.observation;
  return (
    <div className="stack padded trial-detail">
      <Facts
        facts={{
          Reason: trial.reason,
          Hunks: hunksOf(trial, job),
          Ending: `The ${stage} ${endingOf(ending)}`,
          "CUDA error":
            cudaError &&
            [cudaError.name, `(${cudaError.code})`, cudaError.kernel && `after ${cudaError.kernel}`].join(
              " ",
            ),
          Sanitizer: findings?.[0]?.message,
          Versions: listed(environment?.versions ?? {}, shortName),
          Patches: patches
            ?.map(({ name, applied }) => `${name} ${applied ? "applied" : "did not apply"}`)
            .join(" · "),
          Tree: reusedTree && "Reused from other commits, so this trial only steers the search",
          GPU: gpu && `${gpu.model}, driver ${gpu.driver}`,
          Command: environment?.command && <code>{environment.command.join(" ")}</code>,
          Metrics: listed(trial.metrics, (value, name) => formatMetric(value, name, unitOf(name, [trial]))),
          Time: listed(seconds, duration),
          Notes: notes?.join(" "),
        }}
      />
      {kernels.length > 0 && (
        <div className="panel">
          <KernelTable kernels={kernels} />
        </div>
      )}
      <Loaded query={query}>
        {({ observation: { stdout, stderr } }) => (
          <>
            <Output name="Standard output" text={stdout} />
            <Output name="Standard error" text={stderr} />
            {!stdout && !stderr && <p className="muted">No output.</p>}
          </>
        )}
      </Loaded>
    </div>
  );
}

/** Each by its number in the commit's diff, and by its place if the verdict names it. */
function hunksOf({ order: { selection } }: Trial, { verdict }: Job): string | undefined {
  const { patch, commit } = selection;
  if (!patch || !commit) return undefined;
  const known = verdict?.changes.find((change) => change.commit === patch.to)?.hunks;
  const names = patch.hunks.map((id) => {
    const hunk = known?.find((one) => one.id === id);
    return hunk ? `${id + 1} (${hunk.file}:${hunk.startLine})` : id + 1;
  });
  return `${names.join(", ")} of ${shortName(patch.to)}, ${patch.revert ? "reverted from" : "applied to"} ${shortName(commit)}`;
}

function Output({ name, text }: { name: string; text: string }) {
  if (!text) return null;
  return (
    <div>
      <small>{name}</small>
      <Scroll label={name} className="output">
        <pre>{stripAnsi(text)}</pre>
      </Scroll>
    </div>
  );
}

function listed<Value>(
  values: Record<string, Value>,
  format: (value: Value, name: string) => string,
): string {
  return Object.entries(values)
    .map(([name, value]) => `${name} ${format(value, name)}`)
    .join(" · ");
}

function endingOf(ending: Ending): string {
  if (ending.kind === "exited") return `exited with ${ending.code}`;
  return ending.kind === "signalled"
    ? `was ended by ${ending.signal}`
    : `went over its ${ending.limit} limit`;
}
