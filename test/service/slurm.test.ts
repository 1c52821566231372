import { join } from "node:path";
import { hasEnded, parseRequest } from "@cubisect/model";
import { listWorkers, readJob, submitJob } from "@cubisect/store";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { sleeper, TestService, until } from "./fixture/index.ts";
import { startSlurm } from "./fixture/slurm.ts";

// The service listens inside Slurm's network namespace, so the test reaches it by its database.

describe.runIf(process.getuid?.() === 0)("a pool on Slurm", () => {
  let service: TestService;
  let slurm: Awaited<ReturnType<typeof startSlurm>>;

  beforeAll(async () => {
    service = await TestService.prepare({ CUBISECT_LEASE_SECONDS: "200" });
    slurm = await startSlurm(join(service.home, "slurm"));
    service.launcher.unshift(...slurm.enter);
    await service.serve("--no-worker");
  });
  afterAll(async () => {
    await slurm?.stop();
    await service.close();
  });

  async function pool(...args: string[]) {
    const settings = {
      ...slurm.env,
      CUBISECT_TOKEN: await service.workerToken(),
      CUBISECT_DRAIN_SECONDS: "5",
    };
    return service.command(["pool", "slurm", "--server", service.url, ...args], settings);
  }

  it("does not start with options that Slurm refuses", async () => {
    const refused = await pool("--", "--partition=none");
    expect([await refused.status, refused.stderr]).toEqual([2, expect.stringMatching(/invalid partition/i)]);
  });

  it("submits workers while trials wait, replaces one that is cancelled, and ends with none", async () => {
    const store = await service.store();
    const output = `--output=${service.home}/slurm/%j.out`;
    const running = await pool("--max", "1", "--idle", "4", "--", "--time=10", output);
    await running.printed(/(pool is ready)/);
    expect(await slurm.allocations()).toEqual([]);

    const { command, pids, release } = sleeper();
    const request = parseRequest({ kind: "run", files: { "check.sh": `${command}; echo finished` } });
    const submit = () => submitJob(store, { request, submitter: "ann", origin: { kind: "api" } });
    const ids = [await submit(), await submit()];
    const first = await until(() => pids()[0]);
    const allocations = await slurm.allocations();
    expect(allocations).toHaveLength(1);

    await slurm.run("scancel", allocations[0]);
    await until(() => !pids().includes(first));
    for (const id of ids) {
      const job = await until(async () => {
        release();
        const read = await readJob(store, id);
        return hasEnded(read.state) && read;
      });
      expect(job.verdict?.kind, job.error).toBe("never-fails");
      for (const { observation } of job.trials) expect(observation.stdout).toBe("finished\n");
    }
    await until(async () => (await slurm.allocations()).length === 0);
    expect((await listWorkers(store)).items).toMatchObject(Array(2).fill({ state: "stopped", slots: 1 }));
    expect(await running.stop("SIGTERM")).toBe(0);
  });
});
