import { expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { didNotBuild, exited, observed } from "../testing/observations.ts";
import { requestFor, ScriptedLab } from "../testing/scripted-lab.ts";

const gpu = { uuid: "GPU-0", model: "H100", arch: "sm_90", driver: "580", cuda: "13.0" };
const onGpu = (...names) => ({
  gpu,
  kernels: [{ name: "idle()" }, ...names.map((name) => ({ name, launches: 1 }))],
});
const wrongResult = (...names) => [observed(onGpu(...names)), exited(1, onGpu(...names))];

/** `code` gives each kernel's one instruction on the old side and on the new. */
async function drilled(observations, code, options = {}, obstacle = undefined) {
  const lab = new ScriptedLab({ history: "..", observe: ({ selection }) => observations[selection.toolkit] });
  const run = lab.trial.bind(lab);
  const asked = [];
  lab.trial = async (order, signal) => {
    if (!order.disassemble) return run(order, signal);
    const { detail, kernels } = order.disassemble;
    asked.push(detail);
    if (obstacle && detail !== "digests") return { observation: observed({ obstacle }) };
    const machineCode = Object.entries(code).flatMap(([name, sides]) => {
      const text = sides[order.selection.toolkit];
      const sass = detail !== "digests" && kernels.includes(name) ? [{ text }] : undefined;
      return text ? { name, digest: text, sass } : [];
    });
    return { observation: observed(), machineCode };
  };
  const { verdict, trials } = await investigate(requestFor(options), lab);
  expect(trials.filter(({ order }) => order.disassemble)).toEqual([]);
  const shown = verdict.changes[0].machineCode?.map(({ kernel }) => kernel);
  return { shown, notes: verdict.notes.join("\n"), asked: [...new Set(asked)] };
}

const DIFFERS = ["FADD R2, R2, 1", "FMUL R2, R2, 1"];
const SAME = ["EXIT", "EXIT"];

it("shows the kernels of a wrong result that ran and differ", async () => {
  const code = { "idle()": DIFFERS, "fill(int*)": SAME, "scan(int*)": DIFFERS };
  expect(await drilled(wrongResult("fill(int*)", "scan(int*)"), code)).toMatchObject({
    shown: ["scan(int*)"],
    asked: ["digests", "lines"],
  });
});

it("shows three kernels, and names the others", async () => {
  const names = ["a()", "b()", "c()", "d()", "e()"];
  const { shown, notes } = await drilled(
    wrongResult(...names),
    Object.fromEntries(names.map((name) => [name, DIFFERS])),
  );
  expect(shown).toEqual(names.slice(0, 3));
  expect(notes).toContain("The machine code of 0 and 1 also differs for d and e.");
});

it("follows a kernel whose name holds its library's version, or whose parameters changed", async () => {
  const [sort, scan] = [
    "void cub::CUB_200802_SM_900::sort<int>(int*)",
    "(anonymous namespace)::scan(int*, long)",
  ];
  const code = {
    "void cub::CUB_200700_900_NS::sort<int>(int*)": [DIFFERS[0]],
    [sort]: [undefined, DIFFERS[1]],
    "scan(int*, int)": [DIFFERS[0]],
    [scan]: [undefined, DIFFERS[1]],
  };
  expect((await drilled(wrongResult(sort, scan), code)).shown).toEqual([sort, scan]);
});

it("says so, and builds nothing, where the code is the same", async () => {
  expect(await drilled(wrongResult("fill(int*)"), { "fill(int*)": SAME })).toEqual({
    shown: undefined,
    notes: expect.stringContaining("0 and 1 give the same instructions for fill."),
    asked: ["digests"],
  });
});

it("shows the kernel whose time moved, and with --no-drill builds nothing for its lines", async () => {
  const timed = (seconds) =>
    observed({
      gpu,
      metrics: { "gpu-time": 1 + seconds },
      kernels: [
        { name: "fill()", seconds: 1 },
        { name: "scan()", seconds },
      ],
    });
  const options = { metric: "gpu-time", drill: false };
  expect(
    await drilled([timed(1), timed(2)], { "fill()": DIFFERS, "scan()": DIFFERS }, options),
  ).toMatchObject({
    shown: ["scan()"],
    asked: ["digests", "code"],
  });
});

it("keeps the verdict, and says why, where the code cannot be read", async () => {
  const { notes } = await drilled(
    wrongResult("a()"),
    { "a()": DIFFERS },
    {},
    "nvdisasm could not be installed",
  );
  expect(notes).toContain(
    "The machine code of 0 and 1 could not be compared. nvdisasm could not be installed.",
  );
});

const launches = (count) =>
  observed({ gpu, metrics: { launches: count }, kernels: [{ name: "a()", launches: count }] });

it.each([
  ["a build that fails", [observed(onGpu("a()")), didNotBuild("no member get")], {}],
  ["a program that uses no GPU", [observed(), exited(1, { kernels: [{ name: "a()" }] })], {}],
  ["kernels that are compiled at run time", wrongResult("a()"), { files: { "repro.py": "import torch" } }],
  ["a count of launches", [launches(1), launches(2)], { metric: "launches" }],
])("asks nothing of the lab for %s", async (_, observations, options) => {
  expect((await drilled(observations, { "a()": DIFFERS }, options)).asked).toEqual([]);
});
