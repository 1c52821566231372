// These wheels ask for each other, and complain, as the real ones of the same names do.
import { expect, it } from "vitest";
import { folders, job } from "./fixture/cli.ts";
import { modulesIn, wheel } from "./fixture/python.ts";

const folder = folders();
const index = folder();
const put = modulesIn(index);
const run = (kind, code, ...packages) =>
  job([
    kind,
    folder({ "mwe.py": code }),
    "--registry",
    index,
    "--no-drill",
    ...packages.map((one) => `--package=${one}`),
  ]);

it("installs an extra, and takes no fall-back on the CPU for a pass", async () => {
  const code = `import importlib.util, sys
if not importlib.util.find_spec("jax_cuda12_plugin"):
    print("An NVIDIA GPU may be present on this machine, but a CUDA-enabled jaxlib is not installed. Falling back to cpu.", file=sys.stderr)`;
  put("jax", "0.3", code);
  put("jax", "0.4", code, 'jax-cuda12-plugin==0.4; extra == "cuda12"');
  put("jax-cuda12-plugin", "0.4");
  expect((await run("sweep", "import jax", "pypi:jax[cuda12]@0.3..0.4")).verdict.matrix.cells).toMatchObject([
    { outcome: "untestable", reason: "jax 0.3 has no extra cuda12." },
    { outcome: "pass" },
  ]);
  expect((await run("run", "import jax", "pypi:jax@0.4")).trials).toMatchObject([
    { outcome: "untestable", reason: expect.stringContaining("JAX fell back on the CPU") },
  ]);
});

it("bisects nightlies within their variant, and keeps their dependencies to it", async () => {
  for (const variant of ["cpu", "cu124", "xpu"]) {
    put("kernels", `1.0.dev1+${variant}`, `VARIANT = "${variant}"`);
    for (const day of [1, 2, 3]) {
      const code = `import kernels\nassert kernels.VARIANT == "cu124"\nDAY = ${day}`;
      put("vision", `2.0.dev2024100${day}+${variant}`, code, "kernels==1.0.dev1");
    }
  }
  const range = "pypi:vision@2.0.dev20241001+cu124..2.0.dev20241003+cu124";
  const { verdict } = await run("bisect", "import vision\nassert vision.DAY < 2", range);
  expect(verdict.changes).toMatchObject([{ from: "2.0.dev20241001+cu124", to: "2.0.dev20241002+cu124" }]);
});

it("bisects triton beside a torch that pins it, with what it needs to build its launcher", async () => {
  const launcher = `import setuptools, subprocess, sysconfig
subprocess.run(["gcc", "-E", "-xc", "-", "-I" + sysconfig.get_paths()["include"], "-o/dev/null"], input=b"#include <Python.h>", check=True)`;
  put("setuptools", "70");
  put("torch", "2.6.0", "", 'triton (==3.2.0) ; platform_system == "Linux"');
  for (const minor of [2, 3]) put("triton", `3.${minor}.0`, `${launcher}\nMINOR = ${minor}`);
  const code = "import torch, triton\nassert triton.MINOR < 3";
  const { verdict } = await run("bisect", code, "pypi:triton@3.2..3.3", "pypi:torch@2.6");
  expect(verdict.changes).toMatchObject([{ from: "3.2.0", to: "3.3.0" }]);
  expect(verdict.notes.join()).toContain("asks for a different version");
});

it("gives CuPy its libraries, and numba its CUDA target", async () => {
  const cupy = `import os
assert any(os.path.exists(folder + "/libnvrtc.so.12") for folder in os.environ["LD_LIBRARY_PATH"].split(":"))`;
  wheel(index, { name: "cupy-cuda12x", version: "13.6.0", files: { "cupy.py": cupy } });
  wheel(index, {
    name: "nvidia-cuda-nvrtc-cu12",
    version: "12.9",
    files: { "nvidia/cuda_nvrtc/lib/libnvrtc.so.12": "" },
  });
  put("cuda-toolkit", "12.9", "", 'nvidia-cuda-nvrtc-cu12; extra == "nvrtc"');
  put("numba", "0.61", "import numba_cuda as cuda");
  put(
    "numba-cuda",
    "0.20",
    "import nvidia_cuda_nvcc_cu12",
    "numba",
    'nvidia-cuda-nvcc-cu12; extra == "cu12"',
  );
  put("nvidia-cuda-nvcc-cu12", "12.9");
  const { trials } = await run("run", "import cupy\nfrom numba import cuda", "pypi:cupy-cuda12x@13");
  expect(trials).toMatchObject([{ outcome: "pass" }]);
});

it("honours an environment.yml, with a driver's version for the solver", async () => {
  put("report", "1", "import six", "six");
  const project = folder({
    "main.py": "import report",
    "environment.yml": `name: lab
channels: [defaults]
dependencies:
  - python=3.12
  - cuda-version
  - six=1.16.0=of_another_channel_0
  - pip:
      - -r more.txt
`,
    "more.txt": "report==1",
  });
  const { trials } = await job(["run", project, "--registry", index], { CONDA_OVERRIDE_CUDA: "11.8" });
  const versions = { "conda:six": "1.16.0", "conda:cuda-version": "11.8", "pypi:report": "1" };
  expect(trials).toMatchObject([{ outcome: "pass", observation: { environment: { versions } } }]);
});
