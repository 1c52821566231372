import {
  attachedFile,
  type Entry,
  type Gpu,
  type JobRequest,
  metricNamed,
  type Order,
  required,
  type Selection,
  splitFlags,
} from "@cubisect/model";
import type { Pin } from "./lockfiles/lockfile.ts";
import type { Commit } from "./steps/step.ts";

export interface OwnedRequest {
  request: JobRequest;
  /** Whose compiler and JIT caches the job may use: its submitter's, and for the bot one thread's. */
  owner: string;
}

/** What one trial tests. It is plain data, and all that sources and languages know of the job. */
export interface TrialSpec
  extends Order,
    Pick<OwnedRequest, "owner">,
    Pick<JobRequest, "image">,
    Pick<
      JobRequest,
      | "files"
      | "binaryFiles"
      | "include"
      | "setup"
      | "build"
      | "run"
      | "test"
      | "registry"
      | "package"
      | "compiler"
      | "env"
      | "args"
    > {
  entry: Pick<Entry, "file" | "scripts" | "tests">;
  commit?: Commit;
  flags: string[];
  /** A lockfile as it was written, in place of the selection's `locked`. */
  lockfile?: Pin[];
  arch: string;
  /** The newest CUDA version that the driver runs, if there is a GPU. */
  driverCuda?: string;
  /** Whether the user chose the toolkit, so that no other of the machine may be used. */
  namesToolkit: boolean;
  /** The build is for a diagnosis, which names source lines. */
  lineInfo: boolean;
  /** The stage that must have the machine to itself. */
  timed?: "build" | "run";
}

/** nvcc's own default changes between toolkits, which would pass for a change in the toolkit. */
const ARCH_WITHOUT_GPU = "sm_90";

export function specOf(
  { request, owner }: OwnedRequest,
  { file, files, scripts, tests }: Entry,
  order: Order,
  gpu: Gpu | undefined,
): TrialSpec {
  const { binaryFiles, include, setup, build, run, test, registry } = request;
  const metric = request.metric ? metricNamed(request.metric) : undefined;
  return {
    ...order,
    owner,
    files,
    binaryFiles,
    entry: { file, scripts, tests },
    include,
    setup,
    build,
    run,
    test,
    commit: commitOf(order.selection, request),
    registry,
    image: request.image,
    package: request.package,
    compiler: request.compiler,
    env: request.env,
    args: request.args,
    namesToolkit: request.toolkit !== undefined,
    flags: flagsOf(order.selection),
    arch: request.arch ?? gpu?.arch ?? ARCH_WITHOUT_GPU,
    driverCuda: gpu?.cuda,
    lineInfo: Boolean(order.sanitize || order.dump),
    timed: metric?.exclusive === "machine" ? metric.stage : undefined,
  };
}

/** The patches of `--patch`, in Base64. */
export function patchesOf(request: JobRequest): string[] {
  return request.patch.map((name) =>
    Buffer.from(required(attachedFile(request, name), "A patch")).toString("base64"),
  );
}

export function commitOf(
  { repo, commit, patch, taken = [] }: Selection,
  request: JobRequest,
): Commit | undefined {
  if (!repo || !commit) return undefined;
  const patches = patchesOf(request);
  return {
    repo,
    hash: commit,
    patch,
    ...(taken.length + patches.length > 0 && { overlay: { taken, patches } }),
  };
}

function flagsOf({ flags }: Selection): string[] {
  return flags ? splitFlags(flags) : [];
}
