import { type Layer, stack, stepIn } from "../../layer.ts";
import type { Executor } from "../../steps/step.ts";
import { installPrefix } from "../conda/prefix.ts";
import { CUDA_TARGET } from "../conda/target.ts";
import { arrange } from "./driver-stub.ts";
import type { Toolkit } from "./toolkit.ts";

export const WHOLE_TOOLKIT = "/cubisect/cuda";

// nvcc looks for its other parts beside its own file, so it is a copy. A build has no GPU, so the program that
// nvcc asks for -arch=native gives the job's architecture. `targets` is left out, or nvcc would look only there.
const LINK_PARTS = String.raw`
set -e
root=$1 include=$2 lib=$3 more=$4 stub=$5
link() {
  mkdir -p "$1"
  for part in "$2"/*; do
    name=$1/${"$"}{part##*/}
    if [ -e "$part" ] && [ ! -e "$name" ]; then ln -s "$part" "$name"; fi
  done
}
mkdir -p bin lib/stubs targets
cp "$root/bin/nvcc" bin
printf '#!/bin/sh\necho "$CUDAARCHS" | tr -cd 0-9\n' > bin/__nvcc_device_query
chmod +x bin/__nvcc_device_query
link bin "$root/bin"
link include "$include"
link lib/stubs "$lib/stubs"
link lib "$lib"
if [ -n "$more" ]; then
  link include "$more/include"
  link lib/stubs "$more/lib/stubs"
  link lib "$more/lib"
fi
if [ -e "$stub" ] && [ ! -e lib/stubs/libcuda.so ]; then cp "$stub" lib/stubs; fi
ln -s lib lib64
link . "$root"
rmdir targets`;

export interface Parts {
  /** The toolkit whose nvcc is used. */
  base: Toolkit;
  /** Its layer, with what is mixed into it and the driver's stub. */
  layer: Layer;
  /** conda specs of the libraries to add. */
  libraries: string[];
  stub: string;
  arch: string;
}

/** An HPC SDK and a distribution's packages have layouts of their own, which their users' builds know. */
export function canBeMadeWhole({ bin, headers }: Toolkit): boolean {
  return bin === "bin" && headers.includes("cuda_runtime.h");
}

/**
 * One folder of links, laid out as NVIDIA's installer does it. conda-forge spreads a toolkit over several packages
 * and folders, in which CMake, clang and Makefiles that use $CUDA_HOME find only some of it.
 */
export async function wholeLayer(
  { base, layer, libraries, stub, arch }: Parts,
  executor: Executor,
  home: string,
): Promise<Layer> {
  const wanted = { title: libraries.join(", "), name: "libraries", specs: libraries, exact: true };
  const more = libraries.length > 0 ? await installPrefix(wanted, () => null, executor, home) : undefined;
  const parts = stack(layer, more && { inputs: { [more.path]: more.input } });
  const [include, lib] = [`${base.path}/${base.include}`, `${base.path}/${base.lib}`];
  const command = [
    "sh",
    "-c",
    LINK_PARTS,
    "sh",
    base.path,
    include,
    lib,
    more ? `${more.path}/${CUDA_TARGET}` : "",
    stub,
  ];
  const step = stepIn(parts, { kind: "build", command, cwd: WHOLE_TOOLKIT, output: WHOLE_TOOLKIT });
  const whole = {
    inputs: { [WHOLE_TOOLKIT]: await arrange(`Toolkit ${base.version}`, step, executor) },
    programs: [`${WHOLE_TOOLKIT}/bin`],
    libraries: [`${WHOLE_TOOLKIT}/lib`],
    env: {
      CUDA_HOME: WHOLE_TOOLKIT,
      CUDA_PATH: WHOLE_TOOLKIT,
      CUDA_INC_PATH: `${WHOLE_TOOLKIT}/include`,
      CUDAARCHS: arch.replace("sm_", ""),
    },
  };
  const headers = parts.headers.map((folder) => folder.replace(include, `${WHOLE_TOOLKIT}/include`));
  return stack(whole, { ...parts, headers });
}
