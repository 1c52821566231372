import { expect, it } from "vitest";
import { migDevices, withMigNames } from "./gpus.ts";

const card = (uuid, model) => ({ gpu: { uuid, model }, devices: [], libraries: "/usr/lib" });
const SLICE = "NVIDIA A100-SXM4-40GB MIG 1g.5gb";

it("a run on MIG gets its own GPU's instances, and cannot configure MIG", () => {
  const minors = "config 1\nmonitor 2\ngpu1/gi0/access 138\ngpu1/gi0/ci0/access 139\ngpu10/gi0/access 1353\n";
  expect(migDevices(minors, 1)).toEqual(["/dev/nvidia-caps/nvidia-cap138", "/dev/nvidia-caps/nvidia-cap139"]);
  expect(migDevices(minors, undefined)).toHaveLength(3);
});

it.each([
  ["the instance that a scheduler gave keeps its name", [card("GPU-a", SLICE)], "MIG-b", ["MIG-b"]],
  ["so does one with an old driver's name", [card("GPU-a", SLICE)], "MIG-GPU-a/7/0", ["MIG-GPU-a/7/0"]],
  [
    "unnamed instances of one GPU are one",
    [card("GPU-a", SLICE), card("GPU-a", SLICE)],
    undefined,
    ["GPU-a"],
  ],
  ["a whole GPU keeps its UUID", [card("GPU-a", "NVIDIA H100")], "0,MIG-b", ["GPU-a"]],
])("%s", (_, cards, visible, uuids) => {
  expect(withMigNames(cards, visible).map(({ gpu }) => gpu.uuid)).toEqual(uuids);
});
