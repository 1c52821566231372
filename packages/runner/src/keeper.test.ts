import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Gpu } from "@cubisect/model";
import { expect, it, onTestFinished } from "vitest";
import { readGpu } from "./gpus.ts";
import { Keeper } from "./keeper.ts";
import { recorded } from "./testing/recordings.ts";
import { scratch } from "./testing/scratch.ts";

const [BEGUN, QUIET, HEALTHY] = recorded("keeper-answers").split("\n");

/** Replays a real keeper's answers. As the real one does, it exits when its health check fails. */
function replaying({ end = QUIET, fails = "false" } = {}) {
  const folder = scratch();
  const text = `#!/bin/bash
    cd ${folder}
    while read -rn1 request; do
      case $request in
        b) echo '${BEGUN}';;
        e) echo '${end}';;
        h) ${fails} && exit 1; echo '${HEALTHY}';;
      esac
    done`;
  writeFileSync(join(folder, "keeper"), text, { mode: 0o755 });
  const keeper = new Keeper(join(folder, "keeper"), "GPU-0");
  onTestFinished(() => keeper.close());
  return { keeper, flag: join(folder, "flag") };
}

it("a listed GPU brings its own device file and the driver's folder", () => {
  const { gpu, devices, libraries } = readGpu(recorded("keeper-list"));
  expect(Gpu.strict().parse(gpu)).toMatchObject({ model: "NVIDIA H200", arch: "sm_90", cuda: "13.0" });
  expect(devices.filter((path) => /\d$/.test(path))).toEqual(["/dev/nvidia0"]);
  expect(libraries).toBe("/usr/local/nvidia/lib64");
});

it.each([[undefined], ["throttled"], ["shared"]])(
  "a run is marked as the keeper saw it: %s",
  async (seen) => {
    const { keeper } = replaying({ end: QUIET.replace(`"${seen}":false`, `"${seen}":true`) });
    expect(await keeper.watch(async () => "result")).toEqual(["result", seen]);
  },
);

it("runs that overlap are both shared, and the next is not", async () => {
  const { keeper } = replaying();
  const watch = async () => (await keeper.watch(async () => {}))[1];
  expect([...(await Promise.all([watch(), watch()])), await watch()]).toEqual([
    "shared",
    "shared",
    undefined,
  ]);
});

it("an aborted run leaves no answer behind for the next question", async () => {
  const { keeper } = replaying({ fails: "true" });
  await expect(keeper.watch(() => Promise.reject(new Error("Cancelled.")))).rejects.toThrow("Cancelled.");
  expect(await keeper.healthy()).toBe(false);
});

it("a GPU is unhealthy for as long as its check fails", async () => {
  const { keeper, flag } = replaying({ fails: "[ -e flag ]" });
  expect(await keeper.healthy()).toBe(true);
  writeFileSync(flag, "");
  expect(await keeper.healthy()).toBe(false);
  rmSync(flag);
  expect(await keeper.healthy()).toBe(true);
});

it("a keeper whose own context broke is replaced before the GPU is blamed", async () => {
  const { keeper, flag } = replaying({ fails: "rm flag" });
  await keeper.watch(async () => writeFileSync(flag, ""));
  expect(await keeper.healthy()).toBe(true);
});
