import { execFile } from "node:child_process";
import { chmodSync, cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { afterAll } from "vitest";
import type { Executed, Execution, RunnerSettings } from "../index.ts";
import { buildNative } from "../native.ts";
import { HOME } from "./commands.ts";

export interface Circumstances {
  uid?: number;
  gid?: number;
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** A command that sets things up, and then becomes the worker. */
  under?: [string, ...string[]];
}

/** Lays worker.ts out as a release is, with a copy of a filled home, where any user can read them. */
export async function installWorker() {
  const folder = mkdtempSync(join(tmpdir(), "cubisect-worker-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  chmodSync(folder, 0o755);
  const [program, home] = [join(folder, "lib/worker.mjs"), join(folder, "home")];
  const entryPoints = [join(import.meta.dirname, "worker.ts")];
  const banner = {
    js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);',
  };
  await build({ entryPoints, outfile: program, bundle: true, format: "esm", platform: "node", banner });
  cpSync(join(import.meta.dirname, "../../native"), join(folder, "native"), { recursive: true });
  const native = await buildNative(HOME);
  cpSync(native, native.replace(HOME, home), { recursive: true });

  const start = (execution: Execution, settings: Partial<RunnerSettings> = {}, how: Circumstances = {}) => {
    const order = JSON.stringify({ settings: { home, ...settings }, execution });
    const [first, ...words] = [...(how.under ?? ["/usr/bin/env"]), process.execPath, program, order];
    return promisify(execFile)(first, words, { cwd: folder, ...how });
  };
  const execute = async (...order: Parameters<typeof start>): Promise<Executed> =>
    JSON.parse((await start(...order)).stdout);
  return { home, start, execute };
}
