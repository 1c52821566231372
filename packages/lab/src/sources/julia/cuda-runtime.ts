import { type Gpu, type JobRequest, type Plan, parsePackage } from "@cubisect/model";
import type { MirrorOf } from "../../git/mirror.ts";
import { git } from "../../git/plumbing.ts";
import { compareVersions, minorOf } from "../conda/versions.ts";
import { importsOf } from "./project.ts";

/** CUDA.jl reads its choice of runtime from the preferences of these packages. */
export const RUNTIME_PACKAGES = {
  CUDA_Runtime_jll: "76a88914-d11a-5bdc-97e0-2f5a05c973a2",
  CUDA_Compiler_jll: "d1e2174e-dfdc-576e-b43e-73b79eb1aca8",
};

/** From each release of CUDA.jl on, the newest runtime that its own CI tests. */
const NEWEST_RUNTIME: [release: string, runtime: string][] = [
  ["0", "11.8"],
  ["4.1", "12.1"],
  ["5.0", "12.2"],
  ["5.1", "12.3"],
  ["5.3", "12.4"],
  ["5.4", "12.5"],
  ["5.5", "12.6"],
  ["5.7", "12.8"],
  ["5.8", "12.9"],
  ["5.9", "13.0"],
  ["5.10", "13.1"],
  ["5.11", "13.2"],
];

/** What the releases up to this one may still be given, in a range that is open towards the past. */
const OLDEST_IN_USE = "5.0";

export function runtimePreferences(
  version: string,
  isLocal: boolean,
): Record<string, Record<string, string>> {
  const preference = { version: minorOf(version), ...(isLocal && { local: "true" }) };
  return Object.fromEntries(Object.keys(RUNTIME_PACKAGES).map((name) => [name, preference]));
}

/** The newest runtime that a release of CUDA.jl, and so those after it, and the driver can all use. */
export function runtimeFor(release: string | undefined, driverCuda: string | undefined): string {
  const usable = NEWEST_RUNTIME.filter(
    ([from, runtime]) =>
      (!release || compareVersions(from, release) <= 0) &&
      (!driverCuda || compareVersions(runtime, driverCuda) <= 0),
  );
  return usable.at(-1)?.[1] ?? driverCuda ?? "11.8";
}

/** Left to itself, CUDA.jl changes its runtime in the middle of a range, or with no driver in sight takes none. */
export async function holdRuntime(
  request: Pick<JobRequest, "files" | "package">,
  plan: Plan,
  gpu: Gpu | undefined,
  mirrorOf: MirrorOf,
): Promise<{ version: string; note: string } | undefined> {
  const names = [...importsOf(request.files), ...request.package.map((spec) => parsePackage(spec).name)];
  const project = Object.entries(request.files).filter(([name]) => /project\.toml$/i.test(name));
  const isWanted = names.some((name) => /^(CUDA|cu[A-Z])/.test(name)) || /^CUDA\b/m.test(project.join("\n"));
  if (!isWanted) return undefined;
  const version = runtimeFor(await oldestRelease(plan, mirrorOf), gpu?.cuda);
  return { version, note: `CUDA.jl was held to the CUDA ${version} runtime. --toolkit picks another.` };
}

async function oldestRelease({ axes, pins }: Plan, mirrorOf: MirrorOf): Promise<string | undefined> {
  const releases = axes.find(({ name }) => name === "julia:CUDA");
  if (releases) return releases.oldEnd === undefined ? OLDEST_IN_USE : releases.candidates[0]?.id;
  const saved = axes.find(({ kind }) => kind === "lockfiles")?.candidates[0]?.locked?.["julia:CUDA"];
  if (saved) return saved;
  const commits = axes.find(({ kind }) => kind === "commit");
  const commit = commits?.candidates[commits.oldEnd ?? commits.candidates.length - 1]?.id ?? pins.commit;
  if (!pins.repo || !commit) return pins.packages?.["julia:CUDA"];
  const { gitDir } = await mirrorOf(pins.repo);
  const project = await git(gitDir, ["cat-file", "blob", `${commit}:Project.toml`]).catch(() => "");
  const version = /^name = "CUDA"/m.test(project) && /^version = "(.+)"/m.exec(project)?.[1];
  return version || pins.packages?.["julia:CUDA"];
}
