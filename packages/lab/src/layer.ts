import type { Step } from "./steps/step.ts";

/** Where things are inside the sandbox. They never vary, so that what is built on one machine runs on another. */
export const INSIDE = {
  /** An input here takes the place of the host's system folders. */
  image: "/",
  reproducer: "/cubisect/reproducer",
  checkout: "/cubisect/checkout",
  build: "/cubisect/build",
  work: "/cubisect/work",
} as const;

/** What one package asks of another. */
export interface Requirement {
  id: string;
  accepts(pin: string): boolean;
  /** It holds only if the other is installed. */
  isOptional?: boolean;
}

/** Each package's exact version, as a lockfile would give it, and what it asks for. */
export type Contents = Record<string, { pin: string; requires: Requirement[] }>;

/** What one source adds to an environment. Its folders are named as the sandbox sees them. */
export interface Layer {
  inputs: Step["inputs"];
  programs: string[];
  headers: string[];
  libraries: string[];
  env: Record<string, string>;
  /** Of all that it holds, such as `toolkit` or `conda:cccl`. */
  versions: Record<string, string>;
  /** Of the sources that a lockfile has packages for. */
  contents: Contents;
  /** Where each package says that its source code is kept. */
  repositories: Record<string, string>;
  /** The folder of each package that is only headers, and replaces the toolkit's own copy of them. */
  replacesHeaders: Record<string, string>;
  /** The program to start in place of one that it lacks, such as `sh` for `bash`. */
  substitutes: Record<string, string>;
  /** What it lacks, as specs for conda-forge. */
  needs: string[];
  notes: string[];
}

/** Earlier layers take precedence. */
export function stack(...layers: (Partial<Layer> | undefined)[]): Layer {
  const given = layers.filter((layer) => layer !== undefined);
  const joined = (list: "programs" | "headers" | "libraries" | "needs" | "notes") =>
    given.flatMap((layer) => layer[list] ?? []);
  const merged = <Table extends keyof Layer>(table: Table): Layer[Table] =>
    Object.assign({}, ...given.map((layer) => layer[table]).reverse());
  return {
    inputs: merged("inputs"),
    programs: joined("programs"),
    headers: joined("headers"),
    libraries: joined("libraries"),
    env: merged("env"),
    versions: merged("versions"),
    contents: merged("contents"),
    repositories: merged("repositories"),
    replacesHeaders: merged("replacesHeaders"),
    substitutes: merged("substitutes"),
    needs: joined("needs"),
    notes: joined("notes"),
  };
}

/** A step that sees a layer. Its own inputs and variables take precedence. */
export function stepIn(layer: Layer, step: Pick<Step, "kind" | "command"> & Partial<Step>): Step {
  return {
    ...step,
    command: step.command.map((word, index) => (index === 0 && layer.substitutes[word]) || word),
    inputs: { ...layer.inputs, ...step.inputs },
    env: { ...layer.env, PATH: layer.programs.join(":"), ...step.env },
  };
}

/** A layer without the checkout and the reproducer, for an install that many commits and jobs can share. */
export function toolsOf(layer: Layer): Layer {
  const isTool = (path: string) => !path.startsWith(INSIDE.checkout) && !path.startsWith(INSIDE.reproducer);
  const inputs = Object.fromEntries(Object.entries(layer.inputs).filter(([path]) => isTool(path)));
  return { ...layer, inputs, headers: layer.headers.filter(isTool) };
}

/** The variables by which a build that we don't write ourselves, a script's or `--setup`, finds the layer. */
export function searchPaths({ headers, libraries, inputs, env }: Layer): Record<string, string> {
  const variables = {
    CPATH: headers.join(":"),
    // nvcc puts its own headers before CPATH.
    NVCC_PREPEND_FLAGS: headers.map((folder) => `-I${folder}`).join(" "),
    LIBRARY_PATH: libraries.join(":"),
    LD_LIBRARY_PATH: libraries.join(":"),
  };
  const imageEnv = INSIDE.image in inputs ? env : {};
  const beforeImages = ([name, value]: [string, string]) => [
    name,
    [value, imageEnv[name]].filter(Boolean).join(name.endsWith("PATH") ? ":" : " "),
  ];
  return Object.fromEntries(
    Object.entries(variables)
      .filter(([, value]) => value)
      .map(beforeImages),
  );
}

/** A file as its owner names it: within the reproducer, or within the repository. */
export function userPath(file: string): string {
  const folder = [INSIDE.work, INSIDE.reproducer, INSIDE.checkout].find((root) =>
    file.startsWith(`${root}/`),
  );
  return file.slice(folder ? folder.length + 1 : 0).replace(/^\.\//, "");
}
