import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openWorkshop, settingsFrom } from "@cubisect/lab";
import { FleetClient, httpLink, newWorkerId, startExecutor } from "@cubisect/worker";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { SHARED_HOME, TestService } from "./fixture/index.ts";

// The builds, the archives and their way through the service are real. One worker only claims to have a GPU.

let service: TestService;
beforeAll(async () => {
  service = await TestService.start(
    { CUBISECT_SHARED_CACHE_SIZE: "1GB", CUBISECT_EXPECT_GPUS: "1" },
    "--no-worker",
  );
  await service.addRemoteWorker();
});
afterAll(() => service.close());

/** Its home is new, so it has built nothing. `before` runs ahead of each trial. */
async function gpuWorker(before = () => {}) {
  const id = newWorkerId();
  const home = join(service.home, id);
  mkdirSync(home);
  symlinkSync(join(SHARED_HOME, "runner"), join(home, "runner"));
  const real = await openWorkshop(settingsFrom({ CUBISECT_HOME: home }));
  const gpu = { uuid: `GPU-${id}`, model: "H100", arch: "sm_90", driver: "580", cuda: "13.0", healthy: true };
  const lab = (...args) => {
    const own = real.lab(...args);
    const trial = ({ selection, ...order }, ...rest) => {
      before();
      return own.trial({ ...order, selection: { ...selection, gpu: undefined } }, ...rest);
    };
    return { ...own, trial };
  };
  const client = new FleetClient(service.url, { CUBISECT_TOKEN: await service.workerToken() });
  const { log } = await service.store();
  const executor = await startExecutor(httpLink(client, id), { ...real, lab, gpus: () => [gpu] }, log);
  onTestFinished(() => executor.stop(AbortSignal.abort()).then(real.close));
  return { id, client };
}

const program = (word) => ({
  kind: "run",
  files: { "main.cpp": `extern "C" int puts(const char*);\nint main() { puts("${word}"); }` },
});
const observed = async (id) => (await service.job(id)).trials.map(({ observation }) => observation);

it("a run waits for a GPU worker, which then builds nothing", async () => {
  const id = await service.submit(program("first"));
  await service.job(id, ({ waiting }) => waiting === "No worker with a GPU is online.");
  const worker = await gpuWorker();
  const [{ stdout, seconds }] = await observed(id);
  expect([stdout, Object.keys(seconds)]).toEqual(["first\n", ["run"]]);

  // Without a task, it neither reads nor writes.
  const [digest] = readdirSync(join(service.home, "shared-cache"));
  const path = `/workers/${worker.id}/tasks/${crypto.randomUUID()}/archives/${digest}`;
  await expect(worker.client.send(path, {})).rejects.toThrow("needs no such archive");
  await expect(worker.client.send(path, { method: "PUT", body: {} })).rejects.toThrow("holds no such build");
});

it("an archive that was damaged is not used", async () => {
  const folder = join(service.home, "shared-cache");
  // So many zeros are a valid archive, of nothing.
  await gpuWorker(() => {
    for (const name of readdirSync(folder)) writeFileSync(join(folder, name), Buffer.alloc(10_240));
  });
  const [{ stdout, seconds }] = await observed(await service.submit(program("second")));
  expect([stdout, "build" in seconds]).toEqual(["second\n", true]);
});
