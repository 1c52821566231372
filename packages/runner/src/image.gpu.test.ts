import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, it } from "vitest";
import { findCupti } from "./cupti.ts";
import { openRunner } from "./index.ts";
import { findProgram } from "./paths.ts";
import { HOME, script } from "./testing/commands.ts";
import { fillRoot } from "./testing/images.ts";
import { SITUATIONS } from "./testing/programs.ts";

const runner = await openRunner({ home: HOME });
const [gpu] = runner.gpus;

/** What every distribution's base image has, and the driver and CUPTI count on. */
const BASE_LIBRARIES = [
  ...["libdl.so.2", "libpthread.so.0", "librt.so.1", "libm.so.6", "libutil.so.1"],
  ...["libgcc_s.so.1", "libstdc++.so.6"],
];

describe("on a GPU, in an image", { skip: !gpu }, () => {
  const folder = join(HOME, "gpu-image");
  const root = join(folder, "root");
  const run = (text) =>
    runner.execute(script(text, { mounts: [{ from: root, to: "/" }], cuda: { gpu, probe: true } }));

  beforeAll(() => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "situations.cu"), SITUATIONS);
    for (const [name, code] of Object.entries({ program: gpu.arch, "ptx-only": "compute_75" })) {
      const target = `arch=${code.replace("sm", "compute")},code=${code}`;
      execFileSync("nvcc", ["-gencode", target, "situations.cu", "-o", name], { cwd: folder });
    }
    const programs = ["sh", "base64", join(folder, "program"), join(folder, "ptx-only")];
    fillRoot(root, programs, { "etc/os-release": "ID=made-here\n" });

    const cache = execFileSync("/sbin/ldconfig", ["-p"], { encoding: "utf8" }).match(/\/\S+$/gm);
    const libraries = cache.filter((path) => BASE_LIBRARIES.some((name) => path.endsWith(`/${name}`)));
    // On Ubuntu, ldconfig is a script that starts ldconfig.real.
    for (const path of [...libraries, "/sbin/ldconfig", "/sbin/ldconfig.real"].filter(existsSync)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      copyFileSync(path, join(root, path));
    }
  });
  afterAll(async () => {
    await runner.close();
    rmSync(folder, { recursive: true });
  });

  it("the root is the image's, with no toolkit of the host", async () => {
    const { stdout } = await run(". /etc/os-release; echo $ID; command -v nvcc");
    assert.equal(stdout, "made-here\n");
  });

  it("the host's driver runs kernels, and the probe times them", async () => {
    assert.ok(findCupti(gpu.cuda), "This test needs the host's CUPTI.");
    const ran = await run("program timed");
    assert.deepEqual(
      [ran.kernels.map(({ launches }) => launches), ran.cudaError, ran.notes],
      [[20, 1], undefined, []],
      JSON.stringify(ran),
    );
  });

  it("the probe sees a fault that the program ignores", async () => {
    const ran = await run("program no-sync");
    assert.deepEqual([ran.cudaError?.code, ran.cudaError?.kernel], [700, "store(int*)"], JSON.stringify(ran));
  });

  it("a script that sets its own library path still finds the driver", async () => {
    const ran = await run("LD_LIBRARY_PATH=/tmp program no-sync");
    assert.equal(ran.cudaError?.code, 700, JSON.stringify(ran));
  });

  it("the driver compiles PTX as it does on the host", async () => {
    const mounts = [{ from: folder, to: "/work" }];
    const onHost = await runner.execute(
      script("/work/ptx-only small", { mounts, cuda: { gpu, probe: true } }),
    );
    const ran = await run("ptx-only small");
    const facts = ({ kernels, cudaError }) => [kernels.length, cudaError?.code];
    assert.deepEqual(facts(ran), facts(onHost), JSON.stringify(ran));
  });

  it("nvidia-smi is there", { skip: !findProgram("nvidia-smi") }, async () => {
    const ran = await run("nvidia-smi -L");
    assert.ok(ran.stdout.includes(gpu.uuid), JSON.stringify(ran));
  });
});
