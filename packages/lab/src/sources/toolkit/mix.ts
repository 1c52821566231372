import { join } from "node:path";
import { Component } from "@cubisect/model";
import { type Layer, stack } from "../../layer.ts";
import { partOf, type Step } from "../../steps/step.ts";
import { type Toolkit, toolkitLayer } from "./toolkit.ts";

const DONOR = "/cubisect/donor";
const DEVICE_RUNTIME = "libcudadevrt.a";

// An older ptxas refuses newer PTX by its `.version` line alone, and says which version it would take.
const ptxasWrapper = (ptxas: string) => `#!/bin/sh
for argument; do
  case $argument in *.ptx)
    echo '.version 99.0' > /tmp/future.ptx
    known=$(${ptxas} /tmp/future.ptx 2>&1 | sed -n "s/.*current version is '\\([0-9.]*\\)'.*/\\1/p" | head -n 1)
    given=$(sed -n 's/^\\.version //p' "$argument")
    sed -i "s/^\\.version .*/.version $(printf '%s\\n' $known $given | sort -V | head -n 1)/" "$argument"
  esac
done
exec ${ptxas} "$@"
`;

// From CUDA 13 on, CCCL refuses any compiler but its own toolkit's. A macro turns that check off, but only from 13.2.
const NO_VERSION_CHECK = "-DCCCL_DISABLE_CTK_COMPATIBILITY_CHECK";
const LACKS_THAT_MACRO = /^13\.[01]\./;
const VERSION_CHECK_HEADER = "cccl/cuda/std/__cccl/cuda_toolkit.h";
const versionCheckWrapper = (header: string) => `#include <cuda/std/__cccl/compiler.h>
#pragma push_macro("_CCCL_CUDACC_EQUAL")
#undef _CCCL_CUDACC_EQUAL
#define _CCCL_CUDACC_EQUAL(...) 1
#include "${header}"
#pragma pop_macro("_CCCL_CUDACC_EQUAL")
`;

/**
 * A toolkit with some components of another. nvcc drives the front end that it came with, so the toolkit that
 * gives `cicc` is the base, and the parts of the other are mounted over it.
 */
export function mixedLayer(toolkit: Toolkit, other: Toolkit, components: Component[]): Layer {
  const swapped = components.includes("cicc");
  const [base, donor] = swapped ? [other, toolkit] : [toolkit, other];
  const donated = Component.options.filter((component) => components.includes(component) !== swapped);

  const inputs: Step["inputs"] = { [DONOR]: donor.input };
  const headers: string[] = [];
  const env: Layer["env"] = {};
  const keep = (part: string) => {
    inputs[join(base.path, part)] = partOf(base.input, part);
  };
  if (donated.includes("headers")) {
    inputs[join(base.path, base.include)] = partOf(donor.input, donor.include);
    // `crt` is the front end's own support code, which happens to lie among the headers.
    keep(`${base.include}/crt`);
    env.NVCC_APPEND_FLAGS = NO_VERSION_CHECK;
    if (donor.headers.includes("cccl")) {
      headers.push(join(base.path, base.include, "cccl"));
      if (LACKS_THAT_MACRO.test(donor.version)) {
        const files = { header: versionCheckWrapper(join(DONOR, donor.include, VERSION_CHECK_HEADER)) };
        inputs[join(base.path, base.include, VERSION_CHECK_HEADER)] = {
          kind: "files",
          files,
          part: "header",
        };
      }
    }
  }
  if (donated.includes("runtime")) {
    inputs[join(base.path, base.lib)] = partOf(donor.input, donor.lib);
    // The device's part of the runtime must be no newer than the tool that links it.
    keep(`${base.lib}/${DEVICE_RUNTIME}`);
  }
  if (donated.includes("ptxas")) {
    const files = { ptxas: ptxasWrapper(`${DONOR}/${donor.bin}/ptxas`) };
    inputs[join(base.path, base.ptxas)] = { kind: "files", files, part: "ptxas" };
  }
  const versions = Object.fromEntries(donated.map((component) => [component, donor.version]));
  return stack(toolkitLayer(base), { inputs, headers, env, versions });
}
