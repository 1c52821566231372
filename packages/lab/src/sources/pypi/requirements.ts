import { dirname, join } from "node:path";
import type { Files } from "@cubisect/model";
import * as z from "zod";
import { ownEnvironment } from "../conda/environment-file.ts";
import { ownFile, readToml } from "../manifest.ts";
import { normalName } from "./index-page.ts";

/** Installed for a reproducer that imports them. A guess at any other name could install a stranger's package. */
const WELL_KNOWN: Record<string, string> = {
  cupy: "cupy-cuda12x",
  einops: "einops",
  jax: "jax[cuda12]",
  numba: "numba",
  numpy: "numpy",
  pandas: "pandas",
  pytest: "pytest",
  scipy: "scipy",
  torch: "torch",
  triton: "triton",
};

/** The other packages that give one of those modules. */
const VARIANTS: Record<string, RegExp> = {
  cupy: /^cupy-/,
  numba: /^numba-cuda$/,
  triton: /^(pytorch-triton|triton-nightly)$/,
};

const Pyproject = z.object({
  project: z
    .object({
      name: z.string().optional(),
      dependencies: z.array(z.string()).default([]),
      "optional-dependencies": z.record(z.string(), z.array(z.string())).optional(),
      dynamic: z.array(z.string()).default([]),
    })
    .optional(),
});

/** A Python package in a checkout. */
export interface LocalProject {
  folder: string;
  name?: string;
  extras: string[];
  /** Absent where only its build can tell. */
  dependencies?: string[];
}

export function nameIn(requirement: string): string {
  return normalName(requirement.replace(/[^\w.-].*/s, ""));
}

/** The lines of a requirements file, with continued ones joined, and without comments. */
export function requirementLines(text: string): string[] {
  return text
    .replace(/^\s*#.*/gm, "")
    .replace(/\\\r?\n/g, " ")
    .split(/\r\n?|\n/)
    .map((line) => line.replace(/(^|\s)#.*/, "").trim())
    .filter(Boolean);
}

/** The lines of the reproducer's own requirements.txt, pyproject.toml and environment.yml. */
export async function ownRequirements(files: Files): Promise<string[]> {
  const { pip } = await ownEnvironment(files);
  const { project } = readToml(ownFile(files, "pyproject.toml"), "pyproject.toml", Pyproject);
  const texts = [ownFile(files, "requirements.txt") ?? [], project?.dependencies ?? [], pip];
  const lines = new Set(texts.flat().flatMap(requirementLines));
  const includedBy = (line: string) => {
    const name = /^(?:-r|--requirement)[ =]*(?:file:)?(?:\.\/)?(.+)/.exec(line)?.[1];
    return name && ownFile(files, name.toLowerCase());
  };
  for (const line of lines) for (const more of requirementLines(includedBy(line) ?? "")) lines.add(more);
  return [...lines].filter((line) => includedBy(line) === undefined);
}

export function imports(files: Files, module: string): boolean {
  const statement = new RegExp(`^[ \\t\uFEFF]*(from +|import +([\\w. ]+, *)*)${module}\\b`, "m");
  return Object.values(files).some((text) => statement.test(text));
}

/** Requirements for the well-known modules that the reproducer imports, and that none of `provided` gives. */
export function importedRequirements(files: Files, provided: string[]): string[] {
  return Object.entries(WELL_KNOWN)
    .filter(([module]) => imports(files, module))
    .filter(([module]) => !provided.some((name) => name === module || VARIANTS[module]?.test(name)))
    .map(([, requirement]) => requirement);
}

/** `manifests` are the pyproject.toml and setup.py files under `root`. */
export function localProjects(
  manifests: Files,
  root: string,
  extrasOf: (name: string | undefined) => string[],
): LocalProject[] {
  const folders = [...new Set(Object.keys(manifests).map((file) => dirname(file)))];
  return folders.flatMap((folder) => {
    const { project } = readable(manifests[join(folder, "pyproject.toml")]);
    if (!project && !(join(folder, "setup.py") in manifests) && !("setup.cfg" in manifests)) return [];
    const name = project?.name && normalName(project.name);
    const extras = name || folder === "." ? extrasOf(name) : [];
    const needed = ["dependencies", ...(extras.length > 0 ? ["optional-dependencies"] : [])];
    const isStatic = project && !needed.some((field) => project.dynamic.includes(field));
    const optional = Object.entries(project?.["optional-dependencies"] ?? {})
      .filter(([extra]) => extras.map(normalName).includes(normalName(extra)))
      .flatMap(([, lines]) => lines);
    const dependencies = isStatic ? [...project.dependencies, ...optional] : undefined;
    return [{ folder: join(root, folder), name, extras, dependencies }];
  });
}

/** A broken pyproject.toml is the candidate's fault, and shows when it is installed. */
function readable(text: string | undefined): z.infer<typeof Pyproject> {
  try {
    return readToml(text, "pyproject.toml", Pyproject);
  } catch {
    return { project: { dependencies: [], dynamic: [] } };
  }
}
