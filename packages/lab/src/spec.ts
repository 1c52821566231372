import {
  type Entry,
  type JobRequest,
  metricNamed,
  type Order,
  type Selection,
  splitFlags,
} from "@cubisect/model";

export interface OwnedRequest {
  request: JobRequest;
  /** Whose compiler and JIT caches the job may use: its submitter's, and for the bot one thread's. */
  owner: string;
}

/** What one trial tests. It is plain data, and all that sources and languages know of the job. */
export interface TrialSpec
  extends Order,
    Pick<OwnedRequest, "owner">,
    Pick<JobRequest, "files" | "binaryFiles" | "include" | "setup" | "registry"> {
  entry: Pick<Entry, "scripts" | "tests">;
  flags: string[];
  arch: string;
  /** The stage that must have the machine to itself. */
  timed?: "build" | "run";
}

/** nvcc's own default changes between toolkits, which would pass for a change in the toolkit. */
const ARCH_WITHOUT_GPU = "sm_90";

export function specOf(
  { request, owner }: OwnedRequest,
  { files, scripts, tests }: Entry,
  order: Order,
  gpuArch: string | undefined,
): TrialSpec {
  const { binaryFiles, include, setup, registry } = request;
  const metric = request.metric ? metricNamed(request.metric) : undefined;
  return {
    ...order,
    owner,
    files,
    binaryFiles,
    entry: { scripts, tests },
    include,
    setup,
    registry,
    flags: flagsOf(order.selection),
    arch: request.arch ?? gpuArch ?? ARCH_WITHOUT_GPU,
    timed: metric?.exclusive === "machine" ? metric.stage : undefined,
  };
}

function flagsOf({ flags }: Selection): string[] {
  return flags ? splitFlags(flags) : [];
}
