import { describe, expect, it } from "vitest";
import { script } from "./testing/commands.ts";
import { installWorker } from "./testing/installed-worker.ts";
import { sleepers } from "./testing/sleepers.ts";

const PATIENT = { timeout: 60_000 };
const worker = await installWorker();

/** NVIDIA's container toolkit mounts a tmpfs over a folder in /proc/driver. */
const MASK = 'mount -t tmpfs mask /proc/driver && touch /proc/driver/masked && exec "$@"';
const PRIVILEGED = ["unshare", "--map-root-user", "--mount", "sh", "-c", MASK, "sh"];
const ORDINARY = [...PRIVILEGED, "unshare", "--map-user=1000", "--map-group=1000"];

describe.each([
  ["a privileged root", PRIVILEGED],
  ["an ordinary user", ORDINARY],
])("in a container whose /proc is masked, as %s", (_, under) => {
  it("a command runs, the mask stays, and the worker's files and settings are out of reach", async () => {
    const text = `ls /proc/driver; grep CapEff /proc/self/status; printf named > /proc/self/task/$$/comm && echo named
      [ -w /proc/sys/kernel/hostname ] && echo writable
      cat /proc/[0-9]*/environ >&2; ls -d /proc/[0-9]*/root${worker.home} ${worker.home}`;
    const env = { PATH: process.env.PATH, CUBISECT_TOKEN: "secret" };
    const { stdout, stderr } = await worker.execute(script(text), {}, { under, env });
    expect(stdout).toMatch(/^masked\nCapEff:\t0+\nnamed\n$/);
    expect(stderr).not.toContain("secret");
  });

  it("a worker that is killed leaves no process", async () => {
    const { start, alive } = sleepers();
    const running = worker.start(script(`${start} wait`), {}, { under });
    await expect.poll(alive, PATIENT).toBe(4);
    running.child.kill("SIGKILL");
    await expect(running).rejects.toMatchObject({ signal: "SIGKILL" });
    await expect.poll(alive, PATIENT).toBe(0);
  });
});

it("a privileged root keeps the processes of the container out of sight", async () => {
  const { stdout } = await worker.execute(script("echo /proc/[0-9]*"), {}, { under: PRIVILEGED });
  expect(stdout).toMatch(/^\/proc\/1 \/proc\/\d+\n$/);
});

it("with shared process ids, a command cannot signal its supervisor if the kernel can forbid that", async () => {
  const landlock = "import ctypes; print(ctypes.CDLL(None).syscall(444, 0, 0, 1) >= 6)";
  const text = `python3 -c '${landlock}'; kill -0 $PPID && echo reached; sleep 60 & kill $! && echo own`;
  const { stdout } = await worker.execute(script(text), {}, { under: ORDINARY });
  expect(["True\nown\n", "False\nreached\nown\n"]).toContain(stdout);
});
