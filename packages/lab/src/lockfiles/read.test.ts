import { expect, it } from "vitest";
import { meets } from "../sources/conda/specs.ts";
import { requirementOf } from "./lockfile.ts";
import { movesBetween } from "./moves.ts";
import { readLockfile } from "./read.ts";

async function read(content) {
  const { pins, local } = await readLockfile(Buffer.from(content), "old.txt");
  return [
    ...pins.map((pin) => `${pin.ecosystem}:${requirementOf(pin)}`),
    ...Object.keys(local).map((name) => `local ${name}`),
  ];
}

const FREEZE = "Jinja2==3.1.4\r\npywin32==306\r\ntorch==2.5.1+cu124\r\n";

it.each([
  ["CRLF", FREEZE],
  ["a byte order mark", `\uFEFF${FREEZE}`],
  ["PowerShell's UTF-16", Buffer.from(`\uFEFF${FREEZE}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\uFEFF${FREEZE}`, "utf16le").swap16()],
  ["the table of pip list", "Package Version\n------- -------\nJinja2  3.1.4\ntorch   2.5.1+cu124\n"],
])("reads pip's list with %s", async (_, content) => {
  expect(await read(content)).toEqual(["pypi:jinja2==3.1.4", "pypi:torch==2.5.1+cu124"]);
});

it.each([
  [
    "requirements.txt",
    `--extra-index-url https://example.org/simple
numpy==1.26.4 ; python_version < "3.13" \\
    --hash=sha256:00 \\
    --hash=sha256:11
    # via jax
jax[cuda12] >= 0.4  # for the GPU
# Editable install with no version control (mine==0.1)
-e /home/me/mine
-e git+https://token@example.org/fork.git@0a1b2c#egg=fork
six @ file:///home/conda/feedstock_root/build_artifacts/six_1620240208055/work
triton @ file:///tmp/triton-3.1.0%2Bgit12-cp311-cp311-linux_x86_64.whl#sha256=00
./wheels/tiles-1.0-py3-none-any.whl
apex @ git+https://example.org/apex@0a1b2c`,
    [
      'pypi:numpy==1.26.4; python_version < "3.13"',
      "pypi:jax[cuda12]>= 0.4",
      "pypi:triton==3.1.0+git12",
      "pypi:tiles==1.0",
      "pypi:apex @ git+https://example.org/apex@0a1b2c",
      "local /home/me/mine",
      "local fork",
      "local six",
    ],
  ],
  [
    "conda list --export",
    "# platform: win-64\n_openmp_mutex=4.5=20_gnu\nvc=14.3=h1_0\nzlib=1.3\ntyping_extensions=4.9.0=pypi_0\n",
    ["conda:_openmp_mutex==4.5=20_gnu", "conda:zlib=1.3", "pypi:typing-extensions==4.9.0"],
  ],
  [
    "conda list --explicit",
    "@EXPLICIT\nhttps://example.org/conda-forge/noarch/ca-certificates-2024.2.2-hbd_0.conda#f9f6\n",
    ["conda:ca-certificates==2024.2.2=hbd_0"],
  ],
  [
    "conda list",
    "# packages in environment at /env:\n#\n# Name Version Build Channel\nzlib   1.3   h4_0   conda-forge\nsix  1.16.0  pypi_0  pypi\n",
    ["conda:zlib==1.3=h4_0", "pypi:six==1.16.0"],
  ],
  [
    "environment.yml",
    "name:\nchannels:\n  - pytorch\ndependencies:\n  - python=3.10 # old\n  - pytorch::pytorch=2.1.0=py3.10_0\n  - pip\n  - pip:\n    - six==1.16.0\nprefix: C:\\env\n",
    ["conda:python=3.10", "conda:pytorch==2.1.0=py3.10_0", "conda:pip", "pypi:six==1.16.0"],
  ],
  [
    "uv.lock",
    `version = 1
[[package]]
name = "app"
version = "0.1"
source = { virtual = "." }
dependencies = [
    { name = "jax", extra = ["cuda"], marker = "os_name == 'posix'" },
    { name = "numpy", version = "1.26", marker = "python_version < '3.10'" },
    { name = "numpy", version = "2.1", marker = "python_version >= '3.10'" },
]
[package.optional-dependencies]
plots = [{ name = "fonts" }]
[[package]]
name = "fonts"
version = "4"
[[package]]
name = "jax"
version = "0.4"
[package.optional-dependencies]
cuda = [{ name = "plugin" }]
[[package]]
name = "numpy"
version = "1.26"
[[package]]
name = "numpy"
version = "2.1"
[[package]]
name = "plugin"
version = "0.4"
source = { git = "https://example.org/plugin?rev=main#0a1b2c" }`,
    [
      "pypi:jax==0.4 ; (os_name == 'posix')",
      "pypi:plugin @ git+https://example.org/plugin@0a1b2c ; (os_name == 'posix')",
      "pypi:numpy==1.26 ; (python_version < '3.10')",
      "pypi:numpy==2.1 ; (python_version >= '3.10')",
    ],
  ],
  [
    "Manifest.toml",
    `julia_version = "1.10.4"
manifest_format = "2.0"
[[deps.Adapt]]
git-tree-sha1 = "00"
version = "4.0.4"
    [deps.Adapt.weakdeps]
    StaticArrays = "90137ffa"
[[deps.Mine]]
path = "../Mine"
version = "0.1.0"
[[deps.Zlib_jll]]
version = "1.2.13+1"`,
    ["julia:Adapt==4.0.4", "local Mine"],
  ],
  [
    "a Manifest.toml from before Julia 1.7",
    '[[Adapt]]\ngit-tree-sha1 = "00"\nversion = "3.3.1"',
    ["julia:Adapt==3.3.1"],
  ],
])("reads %s", async (_, content, pins) => {
  expect(await read(content)).toEqual(pins);
});

it.each([
  ["", "old.txt lists no packages."],
  ["import torch", 'it has the line "import torch"'],
  ["-r base.txt", "includes base.txt"],
  ["six @ file:///work", "save `conda list --export`"],
  ["dependencies: [", "old.txt cannot be read"],
])("refuses %j", async (content, reason) => {
  await expect(read(content)).rejects.toThrow(reason);
});

it("ties conda packages by their versions and builds", () => {
  const one = (pin, ...specs) => ({
    pin,
    requires: specs.map((spec) => ({ id: spec.split(" ")[0], accepts: (other) => meets(other, spec) })),
  });
  const old = {
    numba: one("0.59=0", "llvmlite >=0.42,<0.43.0a0", "numpy >=1.22,<2.0a0|1.0.*", "gone"),
    llvmlite: one("0.42=0"),
    numpy: one("1.26=0", "blas * openblas"),
    blas: one("1=openblas"),
    gone: one("1=0"),
  };
  const newer = {
    numba: one("0.60=0", "llvmlite 0.43.*", "numpy >=1.22"),
    llvmlite: one("0.43=0"),
    numpy: one("2.0=0", "blas"),
    blas: one("1=mkl"),
  };
  expect(Object.fromEntries(movesBetween(old, newer).map(({ name, needs }) => [name, needs]))).toEqual({
    numba: ["llvmlite"],
    llvmlite: ["numba"],
    numpy: ["numba"],
    blas: ["numpy"],
    gone: ["numba"],
  });
});
