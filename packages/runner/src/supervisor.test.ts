import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { openRunner } from "./index.ts";
import { HOME, MB, script } from "./testing/commands.ts";
import { scratch } from "./testing/scratch.ts";
import { sleepers } from "./testing/sleepers.ts";

const PATIENT = { timeout: 60_000 };
const HOLD_40_MB = "{ head -c 40M /dev/zero; sleep 60; } | tail -c 40M";

describe.each([
  ["in the sandbox", await openRunner({ home: HOME })],
  ["without the sandbox", await openRunner({ home: HOME, sandbox: false })],
])("%s", (_, runner) => {
  const inFolder = (from = scratch()) => ({
    mounts: [{ from, to: "/place", writable: true }],
    cwd: "/place",
  });

  it("holds a command at the probe's lock until its turn, and counts that time apart", async () => {
    const folder = scratch();
    // As the probe does, it writes to the log and then waits for the log's lock.
    const text = `log=\${CUBISECT_CUDA_LOG:-/dev/cubisect-cuda-log}; echo >> $log; touch arrived; flock -s $log ls`;
    const gpuTurn = (async () => {
      await expect.poll(() => existsSync(join(folder, "arrived")), PATIENT).toBe(true);
      await sleep(500);
      writeFileSync(join(folder, "turn"), "");
    })();
    const began = performance.now();
    const cuda = { gpu: undefined, probe: true };
    const { stdout, seconds, waitedSeconds } = await runner.execute(
      script(text, { ...inFolder(folder), cuda, gpuTurn }),
    );
    expect(stdout).toBe("arrived\nturn\n");
    expect(waitedSeconds).toBeGreaterThan(0);
    expect(seconds + waitedSeconds).toBeLessThan((performance.now() - began) / 1000);
  });

  it("needs no turn for a command that never starts CUDA", async () => {
    const never = { cuda: { gpu: undefined, probe: true }, gpuTurn: new Promise(() => {}) };
    expect((await runner.execute(script("exit 3", never))).ending).toEqual({ kind: "exited", code: 3 });
  });

  it.each([
    ["true", { kind: "exited", code: 0 }],
    ["exit 125", { kind: "exited", code: 125 }],
    ["exit 139", { kind: "exited", code: 139 }],
    ["kill -SEGV $$", { kind: "signalled", signal: "SIGSEGV" }],
    ["kill -KILL $$", { kind: "signalled", signal: "SIGKILL" }],
    ["kill -TERM 0", { kind: "signalled", signal: "SIGTERM" }],
    ["cat", { kind: "exited", code: 0 }],
  ])("tells how `%s` ends", async (text, ending) => {
    expect((await runner.execute(script(text))).ending).toEqual(ending);
  });

  it("keeps the two streams apart, and words as they are", async () => {
    const words = ["", "two words", "$HOME `id` ü\n", "--bind"];
    const argv = ["sh", "-c", 'printf "[%s]" "$@"; echo oops > /dev/stderr', "sh", ...words];
    expect(await runner.execute(script("", { argv }))).toMatchObject({
      stdout: words.map((word) => `[${word}]`).join(""),
      stderr: "oops\n",
    });
  });

  it.each([
    ["a missing program", { argv: ["no-such-program"] }, /Cannot start no-such-program/],
    ["a missing folder", { cwd: "/no/such/folder" }, /Cannot enter/],
    ["an empty command", { argv: [] }, /empty/],
    ["a NUL in a setting", { env: { NAME: "a\0outputBytes=1" } }, /NUL/],
  ])("%s exits 127 with the reason", async (_, more, reason) => {
    const { ending, stderr } = await runner.execute(script("true", more));
    expect(ending).toEqual({ kind: "exited", code: 127 });
    expect(stderr).toMatch(reason);
  });

  it("measures time and memory", async () => {
    const ran = await runner.execute(script("head -c 40M /dev/zero | tail -c 40M > /dev/null; sleep 0.1"));
    expect(ran.seconds).toBeGreaterThanOrEqual(0.1);
    expect(ran.peakMemoryBytes).toBeGreaterThan(40 * MB);
  });

  it.each([
    ["time", "a sleep", "sleep 60", { seconds: 0.1 }],
    ["time", "a process that stops itself", "kill -STOP $$", { seconds: 0.1 }],
    ["time", "a process that closes its output", "exec sleep 60 >&- 2>&-", { seconds: 0.1 }],
    ["memory", "one process", HOLD_40_MB, { memoryBytes: 30 * MB }],
    ["memory", "two processes together", `${HOLD_40_MB} & ${HOLD_40_MB}`, { memoryBytes: 70 * MB }],
    ["processes", "orphans", "for n in $(seq 40); do (sleep 60 &); done; sleep 60", { processes: 16 }],
    ["output", "a flood", "yes", { outputBytes: 1000 }],
    ["output", "a last word", "printf 123456; printf 12345 >&2", { outputBytes: 10 }],
    ["disk", "one file", "exec head -c 20M /dev/zero > big", { diskBytes: MB }],
    ["disk", "many files", "head -c 4M /dev/zero | split -b 100K; sleep 60", { diskBytes: MB }],
    ["disk", "a brief command's /tmp", "head -c 4M /dev/zero | split -b 100K - $TMPDIR/", { diskBytes: MB }],
    [
      "disk",
      "deleted files that are still open",
      "exec 3> a 4> b; rm a b; head -c 900K /dev/zero | tee /dev/fd/3 >&4; sleep 60",
      { diskBytes: MB },
    ],
  ])("reports the %s limit for %s", async (limit, _, text, limits) => {
    const { ending } = await runner.execute(script(text, inFolder(), limits));
    expect(ending).toEqual({ kind: "over-limit", limit });
  });

  it("lets a command use all that it may", async () => {
    const text = "head -c 900K /dev/zero > one; ln one two; printf 1234567890; sleep 0.3";
    const ran = await runner.execute(
      script(text, inFolder(), { outputBytes: 10, diskBytes: MB, processes: 3 }),
    );
    expect(ran).toMatchObject({ ending: { kind: "exited", code: 0 }, stdout: "1234567890" });
  });

  it("keeps an error that a flood follows", async () => {
    const { stdout, stderr } = await runner.execute(script("echo cause >&2; yes", {}, { outputBytes: 100 }));
    expect([stdout.length, stderr]).toEqual([94, "cause\n"]);
  });

  it.each([
    ["exits", "exit", { kind: "exited", code: 0 }],
    ["passes a limit", "yes", { kind: "over-limit", limit: "output" }],
  ])("leaves no process when the command %s", async (_, last, ending) => {
    const [folder, { start, alive }] = [scratch(), sleepers()];
    const running = runner.execute(
      script(`${start} until [ -e go ]; do sleep 0.02; done; ${last}`, inFolder(folder)),
    );
    await expect.poll(alive, PATIENT).toBe(4);
    writeFileSync(join(folder, "go"), "");
    expect([(await running).ending, alive()]).toEqual([ending, 0]);
  });

  it("ends every process on an abort, long before its time limit", async () => {
    const [controller, { start, alive }] = [new AbortController(), sleepers()];
    // Nothing but the abort can end this command before the test itself times out.
    const running = runner.execute(script(`${start} wait`, {}, { seconds: 3600 }), controller.signal);
    await expect.poll(alive, PATIENT).toBe(4);
    controller.abort(new Error("Cancelled."));
    await expect(running).rejects.toThrow("Cancelled.");
    expect(alive()).toBe(0);
  });

  it("starts nothing once aborted", async () => {
    const folder = scratch();
    await expect(
      runner.execute(script("touch ran", inFolder(folder)), AbortSignal.abort()),
    ).rejects.toThrow();
    expect(existsSync(join(folder, "ran"))).toBe(false);
  });

  it("shows one writable folder within another, for the command's time only", async () => {
    const [outer, inner] = [scratch(), scratch()];
    const { mounts, cwd } = inFolder(outer);
    mounts.push({ from: inner, to: "/place/pkgs/cache", writable: true });
    await runner.execute(script("touch pkgs/cache/file", { mounts, cwd }));
    expect([join(inner, "file"), join(outer, "pkgs/cache/file")].map(existsSync)).toEqual([true, false]);
  });

  it("names files by the place where they are mounted", async () => {
    const { stdout } = await runner.execute(script("touch /place/file; ls /place/*", inFolder()));
    expect(stdout).toBe("/place/file\n");
  });
});
