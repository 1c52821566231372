import { existsSync, realpathSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { InputError } from "@cubisect/model";
import type { Lookups } from "../../cache/lookups.ts";
import { perProgram } from "../../cache/program-facts.ts";
import { entriesOf, runOnHost, stampOf } from "../../disk.ts";

/** A toolkit's parts, as paths within its root. Links are followed, since nothing can be mounted on one. */
export interface Layout {
  bin: string;
  include: string;
  lib: string;
  ptxas: string;
  /** The files and folders at the top of `include`. */
  headers: string[];
  /** The driver's stub, if it has one. */
  stub?: string;
}

export function layoutOf(root: string, bin: string, include: string, lib: string): Layout {
  const real = (part: string) =>
    existsSync(join(root, part)) ? relative(realpathSync(root), realpathSync(join(root, part))) : part;
  const headers = entriesOf(join(root, include)).map(({ name }) => name);
  const stub = [`${lib}/stubs/libcuda.so`].find((part) => existsSync(join(root, part)));
  return { bin, include: real(include), lib: real(lib), ptxas: real(`${bin}/ptxas`), headers, stub };
}

/** A toolkit that somebody has installed on this machine. */
export interface InstalledToolkit extends Layout {
  root: string;
  version: string;
  /** Changes when the folder is overwritten with another toolkit. */
  stamp: string;
}

export function isToolkitFolder(value: string): boolean {
  return value.includes("/") || /^[.~]/.test(value);
}

/** Offline, the folder need not exist: its builds are found by what was remembered of it. */
export function installedToolkit(folder: string, lookups: Lookups): Promise<InstalledToolkit> {
  return lookups.remember(`the toolkit in ${folder}`, () => examine(folder));
}

async function examine(folder: string): Promise<InstalledToolkit> {
  const has = (path: string) => existsSync(join(folder, path));
  if (has("compilers/bin/nvfortran")) return examineHpcSdk(await realpath(folder));
  if (has("bin/nvcc")) return examineNvcc(join(folder, "bin/nvcc"));
  throw new InputError(
    `${folder} is not a toolkit's folder: it has neither bin/nvcc nor, as an HPC SDK has, compilers/bin/nvfortran.`,
  );
}

export const examineNvcc = perProgram(askNvcc);

/** Asks nvcc where its parts are, since the one on the PATH is often a link or a wrapper. */
async function askNvcc(nvcc: string): Promise<InstalledToolkit> {
  const [{ stderr }, { stdout }] = await Promise.all([
    runOnHost(nvcc, ["--dryrun", "-E", "-x", "cu", "/dev/null"]).catch((error: { stderr: string }) => error),
    runOnHost(nvcc, ["--version"]).catch(() => ({ stdout: "" })),
  ]);
  const version = /\bV(\d+\.\d+\.\d+)/.exec(stdout)?.[1];
  if (!version) throw new InputError(`${nvcc} does not start. Name another toolkit with --toolkit.`);

  // With no host compiler, as on many GPU nodes, nvcc gives no dry run.
  const here = /^#\$ _HERE_=(.+)$/m.exec(stderr)?.[1] ?? dirname(nvcc);
  const program = await realpath(resolve(here, "nvcc"));
  const root = dirname(dirname(program));
  const target = /^#\$ _TARGET_DIR_=(.+)$/m.exec(stderr)?.[1] ?? ".";
  const first = (...paths: string[]) => paths.find((path) => existsSync(join(root, path))) ?? "lib";
  const layout = layoutOf(root, "bin", join(target, "include"), first(join(target, "lib"), "lib64"));
  return { root, version, stamp: stampOf(program), ...layout };
}

async function examineHpcSdk(root: string): Promise<InstalledToolkit> {
  const program = join(root, "compilers/bin/nvfortran");
  const { stdout } = await runOnHost(program, ["--version"]).catch(() => ({ stdout: "" }));
  const version = /^nvfortran (\d+\.\d+)/m.exec(stdout)?.[1];
  if (!version) throw new InputError(`${program} does not start. Name another toolkit with --toolkit.`);
  return {
    root,
    version,
    stamp: stampOf(program),
    ...layoutOf(root, "compilers/bin", "cuda/include", "compilers/lib"),
  };
}
