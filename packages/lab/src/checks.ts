import { type Check, checkRunner } from "@cubisect/runner";
import which from "which";
import { findInstaller, HOW_TO_GET_MICROMAMBA } from "./sources/conda/micromamba.ts";
import { examineNvcc } from "./sources/toolkit/installed.ts";

/** What this machine has of all that trials may need, and how to get the rest. */
export async function checkMachine(home: string): Promise<Check[]> {
  const program = async (name: string, otherwise: string): Promise<Check> => {
    const path = await which(name, { nothrow: true });
    return { name, ok: path !== null, detail: path ?? otherwise };
  };
  const installer = await findInstaller();
  const nvcc = await program("nvcc", "Not on the PATH. Install a toolkit, or let one come from conda-forge.");
  const toolkit = nvcc.ok ? await examineNvcc(nvcc.detail).catch(() => undefined) : undefined;
  const onDemand = "Not on the PATH. It comes from conda-forge when a job needs it.";
  return [
    ...(await checkRunner(home)),
    await program("git", "Commits cannot be bisected. Install git."),
    { name: "conda-forge", ok: installer !== undefined, detail: installer ?? HOW_TO_GET_MICROMAMBA },
    toolkit ? { ...nvcc, detail: `${toolkit.version} in ${toolkit.root}` } : nvcc,
    await program("compute-sanitizer", onDemand),
    await program("crane", onDemand),
  ];
}
