import { required } from "@cubisect/model";
import { DEFAULT_PATH } from "@cubisect/runner";
import type { Lookups } from "../../cache/lookups.ts";
import { INSIDE, type Layer } from "../../layer.ts";
import type { Executor, Step } from "../../steps/step.ts";
import { findInImage, hasProgram } from "./files.ts";
import { type UnpackedImage, unpackImage } from "./unpack.ts";

const TOOLKIT = "/usr/local/cuda";
/** The image is read-only, so a run keeps the sandbox's own places to write. */
const SANDBOX_VARIABLES = /^(HOME|TMPDIR|CUBISECT_\w*)$/;
/** What cubisect starts, and what it takes in an image that has only the other. */
const SUBSTITUTES = { bash: "sh", python3: "python" };

/** A tag of an image, as the layer that all others lie on. */
export async function imageLayer(
  { name, tag, linksCuda }: { name: string; tag: string; linksCuda: boolean },
  executor: Executor,
  lookups: Lookups,
): Promise<Partial<Layer>> {
  const { value: image, input } = await unpackImage(name, tag, executor, lookups);
  const { toolkit, ...own } = await executor.inspect(input, "environment", (root) =>
    environmentOf(root, image),
  );
  const hasToolkit = linksCuda && toolkit;
  return {
    ...own,
    inputs: { [INSIDE.image]: input },
    libraries: hasToolkit ? [`${TOOLKIT}/lib64`] : [],
    env: { ...own.env, ...(hasToolkit && { CUDA_INC_PATH: `${TOOLKIT}/include` }) },
    versions: { image: `${tag}@${image.digest}`, ...image.packages },
  };
}

/** The program's name, if the image that is a step's root has it on that step's PATH. */
export async function programInImage(
  step: Step,
  name: string,
  executor: Executor,
): Promise<string | undefined> {
  const root = required(step.inputs[INSIDE.image], "The image");
  const folders = required(step.env.PATH, "The image's PATH").split(":");
  const has = await executor.inspect(root, `${name} in ${folders}`, (folder) =>
    hasProgram(folder, folders, name),
  );
  return has ? name : undefined;
}

function environmentOf(root: string, { variables, user }: UnpackedImage) {
  const pairs = variables.flatMap((variable): [string, string][] => {
    const [, name, value] = /^([^=\0]+)=([^\0]*)$/.exec(variable) ?? [];
    return name && value !== undefined ? [[name, value]] : [];
  });
  const { PATH, ...given } = Object.fromEntries(pairs);
  const toolkit = findInImage(root, `${TOOLKIT}/include/cuda_runtime.h`) !== undefined;
  const programs = [
    ...new Set([...(PATH || DEFAULT_PATH).split(":"), ...(toolkit ? [`${TOOLKIT}/bin`] : [])]),
  ];
  const has = (program: string) => hasProgram(root, programs, program);

  // What was installed for the image's user lies in that user's home, which is not the run's.
  const account = user?.split(":")[0];
  const home = given.HOME ?? (!account || /^(root|0)$/.test(account) ? "/root" : `/home/${account}`);
  const env: Record<string, string> = {
    ...(findInImage(root, `${home}/.local/lib`) && { PYTHONUSERBASE: `${home}/.local` }),
    ...Object.fromEntries(Object.entries(given).filter(([name]) => !SANDBOX_VARIABLES.test(name))),
    ...(has("julia") && { JULIA_DEPOT_PATH: `/tmp/depot:${given.JULIA_DEPOT_PATH ?? `${home}/.julia:`}` }),
  };
  const substitutes = Object.entries(SUBSTITUTES).filter(([wanted, other]) => !has(wanted) && has(other));
  return { programs, env, substitutes: Object.fromEntries(substitutes), toolkit };
}
