import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { ensureRunning, stopDaemon } from "./daemon.ts";

const SERVER = "trap 'rm pid; sleep 0.5; exit' INT; echo $$ >pid; touch ready; while :; do sleep 0.05; done";

it("stopping waits for a server that deletes its pid file before it exits", async () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "cubisect-daemon-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const daemon = {
    name: "The server",
    folder,
    pidFile: join(folder, "pid"),
    logFile: join(folder, "log"),
    prepare: async () => ["sh", "-c", SERVER],
    isReady: async () => existsSync(join(folder, "ready")),
  };
  await ensureRunning(daemon);
  const pid = Number(readFileSync(daemon.pidFile, "utf8"));
  await stopDaemon(daemon);
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
});
