import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { MachineError } from "@cubisect/model";
import { machineErrorIn } from "./plumbing.ts";

export interface RelayedRepository {
  repo: string;
  offline: boolean;
}

/** A service that has the repositories, for a worker that has neither their folders nor credentials for them. */
export interface RepositoryRelay {
  /** Has the service clone or fetch it. Gives the commits whose parents it lacks. */
  refresh(source: RelayedRepository, signal: AbortSignal): Promise<{ shallow: string[] }>;
  /** What a ref or hash means there. The service's copy then has that commit. */
  resolve(source: RelayedRepository, ref: string, signal: AbortSignal): Promise<{ commit?: string }>;
  /** Where git finds the service's copy. */
  remote(source: RelayedRepository): { url: string; headers: Record<string, string> };
}

/** Clones the service's copy into an empty folder, or fetches its refs and these commits into an earlier clone. */
export async function copyRelayed(
  { url, headers }: ReturnType<RepositoryRelay["remote"]>,
  gitDir: string,
  signal: AbortSignal,
  commits?: string[],
): Promise<void> {
  // The settings go in the environment, so that the token is in no file and on no command line.
  const settings = [
    ...Object.entries(headers).map(([name, value]) => ["http.extraHeader", `${name}: ${value}`]),
    ["protocol.version", "2"],
    // A connection may be cut with no word. The service sends something every few seconds while it packs.
    ["http.lowSpeedLimit", "1"],
    ["http.lowSpeedTime", "120"],
  ];
  const { GIT_DIR: _, ...inherited } = process.env;
  const env: NodeJS.ProcessEnv = {
    ...inherited,
    GIT_TERMINAL_PROMPT: "0",
    GIT_CONFIG_COUNT: `${settings.length}`,
  };
  for (const [at, [key, value]] of settings.entries()) {
    Object.assign(env, { [`GIT_CONFIG_KEY_${at}`]: key, [`GIT_CONFIG_VALUE_${at}`]: value });
  }
  const argv = commits
    ? [
        "--git-dir=.",
        "fetch",
        "--quiet",
        "--prune",
        "--no-recurse-submodules",
        url,
        "+refs/*:refs/*",
        ...commits,
      ]
    : ["clone", "--quiet", "--mirror", url, "."];
  await promisify(execFile)("git", argv, { cwd: gitDir, env, signal }).catch((error) => {
    signal.throwIfAborted();
    // The service has the repository, so no failure here says anything about it or its commits.
    const said = String(error.stderr || error.message).trim();
    throw machineErrorIn(said) ?? new MachineError(`The service's repository could not be copied: ${said}`);
  });
}
