import { dirname, join } from "node:path";
import type { Files } from "@cubisect/model";
import * as z from "zod";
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

const Pyproject = z.object({
  project: z
    .object({
      name: z.string().optional(),
      dependencies: z.array(z.string()).default([]),
      dynamic: z.array(z.string()).default([]),
    })
    .optional(),
});

/** A Python package in a checkout. */
export interface LocalProject {
  folder: string;
  name?: string;
  /** Absent where only its build can tell. */
  dependencies?: string[];
}

export function nameIn(requirement: string): string {
  return normalName(requirement.replace(/[^\w.-].*/s, ""));
}

/** The lines of the reproducer's own requirements.txt or pyproject.toml. */
export function ownRequirements(files: Files): string[] {
  const lines =
    ownFile(files, "requirements.txt")
      ?.replace(/\\\r?\n/g, " ")
      .split("\n") ?? [];
  const { project } = readToml(ownFile(files, "pyproject.toml"), "pyproject.toml", Pyproject);
  return [...lines, ...(project?.dependencies ?? [])]
    .map((line) => line.replace(/(^|\s)#.*/, "").trim())
    .filter(Boolean);
}

/** Requirements for the well-known modules that the reproducer imports, and that none of `provided` gives. */
export function importedRequirements(files: Files, provided: string[]): string[] {
  const code = Object.values(files).join("\n");
  return Object.entries(WELL_KNOWN)
    .filter(([module]) =>
      new RegExp(`^[ \\t\uFEFF]*(from +|import +([\\w. ]+, *)*)${module}\\b`, "m").test(code),
    )
    .filter(([module]) => !provided.some((name) => name === module || name.startsWith(`${module}-`)))
    .map(([, requirement]) => requirement);
}

/** `manifests` are the pyproject.toml and setup.py files under `root`. */
export function localProjects(manifests: Files, root: string): LocalProject[] {
  const folders = [...new Set(Object.keys(manifests).map((file) => dirname(file)))];
  return folders.flatMap((folder) => {
    const { project } = readable(manifests[join(folder, "pyproject.toml")]);
    if (!project && !(join(folder, "setup.py") in manifests) && !("setup.cfg" in manifests)) return [];
    const isStatic = project && !project.dynamic.includes("dependencies");
    const name = project?.name && normalName(project.name);
    return [{ folder: join(root, folder), name, dependencies: isStatic ? project.dependencies : undefined }];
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
