import { type Files, InputError, type Language, succeeded } from "@cubisect/model";
import type { Executed } from "@cubisect/runner";
import type { Layer } from "../../layer.ts";
import { hasDriverStub } from "../../sources/toolkit/driver-stub.ts";
import { includesDriver, librariesToLink } from "../../sources/toolkit/libraries.ts";
import type { TrialSpec } from "../../spec.ts";
import type { Executor, Recipe, Step } from "../../steps/step.ts";
import { sourcesOf } from "../entry.ts";
import { type Build, buildOf } from "../language.ts";
import { compilerObstacle, readNativeErrors } from "./errors.ts";
import { footprintOf, unusedCandidate } from "./footprint.ts";
import { inlinedSources } from "./preprocessed.ts";
import {
  compileStep,
  isMissingProgram,
  mayHaveMain,
  NO_MAIN,
  PROGRAM_PATH,
  standaloneDigest,
  stopsBeforeLinking,
  versionOf,
} from "./program.ts";
import { listingReads, readsOf } from "./reads.ts";

export type Dialect = "cuda" | "cpp";

/** A CUDA program may have sources in C++ too. */
export function sourceLanguages(dialect: Dialect): Language[] {
  return dialect === "cuda" ? ["cuda", "cpp"] : ["cpp"];
}

export interface Compiler {
  languages: Language[];
  /** The host compiler that it calls. Default: g++. */
  host?: string;
  /** The command, given the sources and what says to link them or not. */
  command(sources: string[], ending: string[]): string[];
}

/** The build of C++ or CUDA sources, which also finds out what it read. */
export function cFamilyBuild(
  compiler: Compiler,
  spec: TrialSpec,
  layer: Layer,
  executor: Executor,
): Recipe<Build> {
  const { flags } = spec;
  const { files, sources } = translationUnits(spec.files, compiler.languages);
  const links = mayHaveMain(files, flags) && !stopsBeforeLinking(flags);
  const stop = stopsBeforeLinking(flags) ? [] : ["-c"];
  const libraries = [
    ...librariesToLink(files),
    ...(hasDriverStub(layer) && includesDriver(files) ? ["-lcuda"] : []),
  ];
  const command = compiler.command(sources, links ? [...libraries, "-o", PROGRAM_PATH] : stop);
  const step: Step = compileStep(
    layer,
    { ...spec, files },
    {
      command,
      env: listingReads(compiler.host),
      host: { tools: "compiler", words: flags },
    },
  );

  async function read(executed: Executed, output: string): Promise<Build> {
    const { stderr } = executed;
    if (/^(gcc|g\+\+): No such file/m.test(stderr) || isMissingProgram(executed)) {
      throw new InputError("There is no C++ compiler. Install g++, or pass --package conda:gxx@12.");
    }
    const reads = await readsOf(step, flags, stderr, output, executor);
    // The linker lists nothing, so it is not known which libraries it looked for in vain.
    const failedToLink = readNativeErrors(stderr).some(({ kind }) => kind === "link-error");
    return {
      ...buildOf(executed),
      ...(spec.inlineHeaders && {
        stdout: "",
        inlined: succeeded(executed.ending)
          ? inlinedSources(executed.stdout, sources, layer.env.CUDA_HOME)
          : undefined,
      }),
      command,
      versions: await versionOf(compiler.host ?? "g++", layer, executor),
      obstacle: compilerObstacle(stderr) ?? (reads && unusedCandidate(spec, layer, reads.files)),
      footprint: reads && footprintOf(spec, reads),
      hostFiles: failedToLink ? undefined : reads?.files.filter((file) => /^\/(?!cubisect\/)/.test(file)),
      standalone: await standaloneDigest(spec, layer, executed, output),
      nothingToRun: links ? undefined : NO_MAIN,
    };
  }
  return { step, read, hostFiles: ({ hostFiles }) => hostFiles };
}

/**
 * The sources to compile: those that no other includes. Compilers know `.cu` and `.cpp`, but not `.CU` and
 * `.CPP`, so such a file gets a copy.
 */
function translationUnits(given: Files, languages: Language[]): { files: Files; sources: string[] } {
  const text = Object.values(given).join("\n");
  const included = new Set(text.match(/(?<=#[ \t]*include[ \t]*")[^"\n]+/g));
  const lower = (name: string) => name.replace(/\.\w\w+$/, (extension) => extension.toLowerCase());
  const sources = sourcesOf(given, ...languages).filter((name) => !included.has(name));
  const copies = Object.entries(given).filter(([name]) => sources.includes(name) && !(lower(name) in given));
  return {
    files: { ...given, ...Object.fromEntries(copies.map(([name, text]) => [lower(name), text])) },
    sources: sources.map(lower),
  };
}
