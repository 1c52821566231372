import { basename } from "node:path";
import { type Files, succeeded } from "@cubisect/model";
import type { Executed } from "@cubisect/runner";
import { digestOfBytes } from "../../digest.ts";
import { readLeftFile } from "../../disk.ts";
import { INSIDE, type Layer, searchPaths, stepIn, toolsOf } from "../../layer.ts";
import type { TrialSpec } from "../../spec.ts";
import type { Executor, FileSet, Step } from "../../steps/step.ts";
import { runStep } from "../language.ts";
import { AUDIT_ENV } from "./audit.ts";

const PROGRAM = "program";
export const PROGRAM_PATH = `${INSIDE.build}/${PROGRAM}`;

export const CUDA_RUNTIME = ["-lcudart_static", "-ldl", "-lrt", "-lpthread"];

export const NO_MAIN = "The reproducer has no main program, so there is nothing to run. Pass --build-only.";

/** It may be in a header, or come from a test framework or a library that the flags name. */
export function mayHaveMain(files: Files, flags: string[]): boolean {
  const code = Object.values(files)
    .join("\n")
    .replace(/\/\/.*|\/\*[\s\S]*?(\*\/|$)/g, "");
  return /\bmain\s*\(|\b[A-Z_]+_MAIN\b/.test(code) || flags.some((flag) => /^-l.*main|\.(o|a)$/i.test(flag));
}

/** Flags that would make the compiler stop short of a program. */
export function stopsBeforeLinking(flags: string[]): boolean {
  return flags.some((flag) =>
    /^--?(c|S|E|dc|dw|ptx|cubin|fatbin|compile|device-c|fsyntax-only|shared)$/.test(flag),
  );
}

export function folderFlags({ headers, libraries }: Layer): string[] {
  return [...headers.map((folder) => `-I${folder}`), ...libraries.map((folder) => `-L${folder}`)];
}

/** A compiler starts in a copy of the reproducer, so that it has somewhere to put objects and modules. */
export function compileStep(
  layer: Layer,
  { files, binaryFiles }: FileSet,
  step: Pick<Step, "command" | "host"> & Partial<Step>,
): Step {
  const inputs: Step["inputs"] = { [INSIDE.work]: { kind: "files", files, binaryFiles, writable: true } };
  return stepIn(layer, { kind: "build", cwd: INSIDE.work, inputs, output: INSIDE.build, ...step });
}

export function isMissingProgram({ ending }: Executed): boolean {
  return ending.kind === "exited" && ending.code === 127;
}

/** The version of a compiler as a build in this layer finds it, under the compiler's name. */
export async function versionOf(
  compiler: string,
  layer: Layer,
  executor: Executor,
): Promise<Record<string, string>> {
  const command = [compiler, "-dumpfullversion", "-dumpversion"];
  const step = stepIn(toolsOf(layer), {
    kind: "build",
    command,
    host: { tools: "compiler", words: [compiler] },
  });
  const { value } = await executor.make({ step, read: ({ stdout }) => stdout.trim() });
  return value ? { [basename(compiler)]: value } : {};
}

/** Such a reproducer may open any file of the checkout while it runs. */
export function namesCheckout({ files, env, args = "" }: TrialSpec): boolean {
  return [...Object.values(files), ...env, args].some(
    (text) => text.includes("CUBISECT_CHECKOUT") || text.includes(INSIDE.checkout),
  );
}

/** The digest of a program that can run where its environment is not: it names no library of it. */
export async function standaloneDigest(
  spec: TrialSpec,
  { replacesHeaders }: Layer,
  { ending }: Executed,
  output: string,
): Promise<string | undefined> {
  const {
    setup,
    flags,
    selection: { packages = {} },
  } = spec;
  if (!succeeded(ending) || setup || spec.image) return undefined;
  const program = await readLeftFile(output, PROGRAM, 2 ** 28);
  const named = program?.toString("latin1").match(/\blib[\w+-]{1,100}\.so\b/g) ?? [];
  const isSystem = (library: string) =>
    /^lib(c|m|dl|rt|pthread|cuda|nvidia-[\w-]+|nvcuvid)\.so/.test(library) ||
    // A package that is more than headers may bring another C++ runtime.
    (/^lib(stdc\+\+|gcc_s|gomp)\.so/.test(library) &&
      Object.keys(packages).every((id) => id in replacesHeaders));
  const usesCheckout =
    program?.includes(`${INSIDE.checkout}/lib`) ||
    flags.join().includes(INSIDE.checkout) ||
    namesCheckout(spec);
  return program && named.every(isSystem) && !usesCheckout ? digestOfBytes(program) : undefined;
}

export function runProgram(spec: TrialSpec, layer: Layer): Step {
  return runStep(layer, spec, {
    command: [PROGRAM_PATH],
    env: { ...searchPaths(layer), ...(spec.audit && AUDIT_ENV) },
  });
}
