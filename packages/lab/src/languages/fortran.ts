import { type Files, InputError } from "@cubisect/model";
import type { TrialSpec } from "../spec.ts";
import { sourcesOf } from "./entry.ts";
import { buildOf, type Language } from "./language.ts";
import { compilerObstacle, readNativeErrors } from "./native/errors.ts";
import {
  compileStep,
  folderFlags,
  isMissingProgram,
  NO_MAIN,
  PROGRAM_PATH,
  runProgram,
  versionOf,
} from "./native/program.ts";
import { type ErrorRule, errorsMatching } from "./rules.ts";

const HOW_TO_GET_NVFORTRAN =
  "CUDA Fortran needs nvfortran. Pass the folders of installed HPC SDKs, such as " +
  "--toolkit /opt/nvidia/hpc_sdk/Linux_x86_64/24.7.";

/** nvfortran where the toolkit is an HPC SDK or the code is CUDA Fortran; else gfortran. */
export const fortran: Language = {
  compilers: ["gfortran"],
  tools: (spec) => (spec.selection.toolkit || isCudaFortran(spec) ? [] : ["gfortran"]),

  build(spec, layer, executor) {
    const { files, flags } = spec;
    const isCuda = isCudaFortran(spec);
    const isNvidia = isCuda || layer.programs.some((folder) => folder.endsWith("/compilers/bin"));
    const gpu = [`cc${spec.arch.replace(/\D/g, "")}`, ...(spec.lineInfo ? ["lineinfo"] : [])];
    const sources = inOrderOfUse(files);
    const links = Object.values(files).some(
      (text) => /^\s*program\s+\w/im.test(text) || /^\s*end\s*$/im.test(text),
    );
    const command = [
      isNvidia ? "nvfortran" : "gfortran",
      ...(isCuda && !flags.includes("-cuda") ? ["-cuda"] : []),
      ...(isCuda && !flags.some((flag) => /^-gpu=.*\bcc/.test(flag)) ? [`-gpu=${gpu.join(",")}`] : []),
      ...folderFlags(layer),
      ...sources,
      ...flags,
      ...(links ? ["-o", PROGRAM_PATH] : ["-c"]),
    ];
    return {
      step: compileStep(layer, spec, { command, host: { tools: "all", words: flags } }),
      async read(executed) {
        if (isMissingProgram(executed)) {
          throw new InputError(
            isNvidia ? HOW_TO_GET_NVFORTRAN : "There is no gfortran. Pass --package conda:gfortran.",
          );
        }
        return {
          ...buildOf(executed),
          command,
          versions: isNvidia ? {} : await versionOf("gfortran", layer, executor),
          obstacle: compilerObstacle(executed.stderr),
          nothingToRun: links ? undefined : NO_MAIN,
        };
      },
    };
  },

  run: runProgram,
  readErrors: (output) => [...errorsMatching(RULES, output), ...readNativeErrors(output)],
};

function isCudaFortran({ files, flags }: TrialSpec): boolean {
  const marks = /^[^!\n]*(attributes\s*\(\s*(global|device)|use\s+cudafor|<<<)|^\s*!\$cuf/im;
  return (
    Object.entries(files).some(([name, text]) => /\.cuf$/i.test(name) || marks.test(text)) ||
    flags.some((flag) => /^-(cuda|Mcuda)\b/.test(flag))
  );
}

/** A module must be compiled before the files that use it. */
function inOrderOfUse(files: Files): string[] {
  const sources = sourcesOf(files, "fortran");
  const names = (file: string, pattern: RegExp) => files[file]?.toLowerCase().match(pattern) ?? [];
  const homes = new Map(
    sources.flatMap((file) => names(file, /(?<=^[ \t]*module[ \t]+)\w+/gm).map((name) => [name, file])),
  );
  const ordered = new Set<string>();
  const visited = new Set<string>();
  const visit = (file: string | undefined) => {
    if (!file || visited.has(file)) return;
    visited.add(file);
    for (const used of names(file, /(?<=^[ \t]*use[ \t:]+)\w+/gm)) visit(homes.get(used));
    ordered.add(file);
  };
  sources.forEach(visit);
  return [...ordered];
}

const RULES: ErrorRule[] = [
  // gfortran prints the place, then the source line, then the error.
  [
    "compile-error",
    /^(?<file>\S+):(?<line>\d+):\d+(?:-\d+)?:\n(?:.*\n){1,8}?(?:Fatal )?Error: (?<message>.*)/gm,
  ],
  [
    "compiler-crash",
    /^NVFORTRAN-[SF]-\d+-(?<message>Internal compiler error.*?)(?: \((?<file>\S+): (?<line>\d+)\))?$/gm,
  ],
  ["compile-error", /^NVFORTRAN-[SF]-\d+-(?!Internal)(?<message>.*?)(?: \((?<file>\S+): (?<line>\d+)\))?$/gm],
  ["exception", /^(?:At line (?<line>\d+) of file (?<file>\S+).*\n)?Fortran runtime error: (?<message>.*)/gm],
  ["assertion", /^(?<message>(?:ERROR )?STOP .+)/gm],
  ["exception", /^0: (?<message>.+)/gm],
];
