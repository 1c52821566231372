import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Execution, Limits } from "../index.ts";

export const MB = 2 ** 20;

/** Shared by the tests, so that the native parts are built once. */
export const HOME =
  process.env.CUBISECT_HOME ?? join(tmpdir(), `cubisect-runner-tests-${process.getuid?.()}`);

export function script(text: string, more: Partial<Execution> = {}, limits: Partial<Limits> = {}): Execution {
  const roomy = {
    seconds: 120,
    memoryBytes: 8192 * MB,
    processes: 256,
    outputBytes: MB,
    diskBytes: 1024 * MB,
  };
  return {
    argv: ["sh", "-c", text],
    cwd: "/tmp",
    env: {},
    mounts: [],
    limits: { ...roomy, ...limits },
    ...more,
  };
}
