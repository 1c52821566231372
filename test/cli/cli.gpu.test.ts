import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, it } from "vitest";
import { folders, job, repository } from "./fixture/cli.ts";
import { assertHas, lacks, SIDE_BY_SIDE } from "./fixture/gpu.ts";

const folder = folders();

describe("the command line on a GPU", SIDE_BY_SIDE, () => {
  for (const [file, code, diagnosis] of [
    ["host-pointers.cu", 700, { kernel: "total", line: 6, access: "read", bytes: 4, hint: /host's heap/ }],
    [
      "misaligned-states.cu",
      716,
      { kernel: "seed", line: 5, bytes: 16, threads: "every odd thread", hint: /56 bytes/ },
    ],
  ]) {
    it(`reports and diagnoses ${file}, which exits 0`, async () => {
      const { status, trials, verdict } = await job(["run", `examples/faults/${file}`]);
      assert.equal(status, 1);
      assert.deepEqual(trials[0].observation.ending, { kind: "exited", code: 0 });
      assert.equal(trials[0].observation.cudaError.code, code);
      assertHas(verdict.diagnosis, { file, ...diagnosis });
    });
  }

  it("sees an overrun within a page only under the sanitizer", async () => {
    const words = ["run", "examples/faults/one-past-the-end.cu"];
    assert.equal((await job(words)).status, 0);
    const { verdict } = await job([...words, "--sanitize"]);
    assertHas(verdict.diagnosis, {
      kernel: "fill",
      line: 3,
      threads: "thread 100",
      hint: /one element past the end/,
    });
  });

  it("calls a fault that is flaky everywhere the program's own, and diagnoses it", async () => {
    const repo = repository(folder());
    for (const version of ["v1", "v2"])
      repo.commit(version, { "include/version.h": `// ${version}` }, version);
    const axis = ["--repo", repo.folder, "--commits", "v1..v2", "--flags=-include version.h"];
    const { verdict } = await job(["bisect", "examples/faults/sometimes.cu", ...axis]);
    assert.equal(verdict.kind, "always-fails");
    assertHas(verdict.diagnosis, { kernel: "insert", line: 5, threads: "a different thread each time" });
  });

  it("takes the aligned_sizeof example to its commit and its two hunks", async () => {
    const repo = join(folder(), "grid");
    execFileSync("examples/aligned-sizeof/make-history.sh", [repo]);
    const words = ["examples/aligned-sizeof/repro.cu", "--repo", repo, "--commits"];
    assert.equal((await job(["run", ...words, "v1.1"])).status, 0);

    const { verdict } = await job(["bisect", ...words, "v1.0..v1.1", "--flags=-DGRID_NO_BOUNDS_CHECKS"]);
    const [{ commitInfo, hunks, revertCures }] = verdict.changes;
    assert.match(commitInfo.subject, /aligned_sizeof/);
    assert.deepEqual(
      hunks.map(({ file }) => file),
      ["include/grid/layout.cuh", "include/grid/random.cuh"],
    );
    assert.equal(revertCures, true);
    assertHas(verdict.diagnosis, {
      kind: "illegal-address",
      kernel: "scatter",
      file: "include/grid/random.cuh",
    });
  });

  for (const [module, code] of [
    ["torch", "x = torch.ones(1 << 20, device='cuda'); print((x + x).sum().item())"],
    ["cupy", "x = cupy.ones(1 << 20); print((x + x).sum())"],
  ]) {
    it(`times the kernels of ${module}, started by a script`, { skip: lacks(module) }, async () => {
      const files = folder({
        "run.sh": 'python3 "$CUBISECT_REPRODUCER/add.py"',
        "add.py": `import ${module}\n${code}\n`,
      });
      const [{ outcome, metrics, observation }] = (await job(["run", files])).trials;
      assert.equal(outcome, "pass", observation.stderr);
      assert.ok(observation.kernels.some(({ name, seconds }) => /add/i.test(name) && seconds > 0));
      assert.ok(metrics["kernel-time"] > 0);
    });
  }
});
