import { dirname } from "node:path";
import { type Files, languageOfFile } from "@cubisect/model";
import * as z from "zod";
import { ownFile, readToml } from "../manifest.ts";

const Names = z.record(z.string(), z.string()).default({});
const Project = z.looseObject({
  name: z.string().optional(),
  uuid: z.string().optional(),
  version: z.string().optional(),
  deps: Names,
  weakdeps: Names,
  compat: Names,
  extras: Names,
  preferences: z.record(z.string(), z.unknown()).default({}),
});
export type Project = z.infer<typeof Project>;

/** A package whose code is in a checkout or in the reproducer, and not in the registry. */
export interface LocalPackage {
  name: string;
  path: string;
  deps: string[];
}

const STANDARD = new Set(
  `ArgTools Artifacts Base64 CRC32c Dates Distributed Downloads FileWatching Future
   InteractiveUtils LazyArtifacts LibCURL LibGit2 Libdl LinearAlgebra Logging Markdown Mmap NetworkOptions Pkg
   Printf Profile REPL Random SHA Serialization SharedArrays Sockets SparseArrays Statistics StyledStrings
   SuiteSparse TOML Tar Test UUIDs Unicode`.split(/\s+/),
);

/** Whether a package comes with Julia. */
export function isStandard(name: string): boolean {
  return STANDARD.has(name);
}

/** The packages that a reproducer loads. */
export function importsOf(files: Files): string[] {
  const code = Object.entries(files)
    .filter(([name]) => Object.keys(files).length === 1 || languageOfFile(name) === "julia")
    .map(([, text]) => text.replace(/#=[\s\S]*?(=#|$)|"""[\s\S]*?("""|$)|#.*/g, ""))
    .join("\n");
  const lists = code.matchAll(/(?:^|;)[ \t\uFEFF]*(?:@\w+ +)?(?:using|import)[ \t]+((?:,\s*|[^:;\n])+)/gm);
  const names = [...lists].flatMap(([, list]) => list?.match(/(?<=^|,\s*)\w+/g) ?? []);
  return [...new Set(names)].filter((name) => !["Base", "Core", "Main"].includes(name)).sort();
}

/** The reproducer's own project. A Manifest is not read: one cannot cover a range. */
export function ownProject(files: Files): Project {
  return readToml(ownFile(files, "project.toml", "juliaproject.toml"), "Project.toml", Project);
}

export function ownPreferences(files: Files): Record<string, unknown> {
  const text = ownFile(files, "localpreferences.toml");
  return readToml(text, "LocalPreferences.toml", z.record(z.string(), z.unknown()));
}

/** A Project.toml that cannot be read is no package's. */
export function readPackage(text: string): (Project & { name: string }) | undefined {
  try {
    const project = readToml(text, "Project.toml", Project);
    return project.name && project.uuid ? { ...project, name: project.name } : undefined;
  } catch {
    return undefined;
  }
}

/** `manifests` are the Project.toml files under `root`. */
export function localPackages(manifests: Files, root: string): LocalPackage[] {
  return Object.entries(manifests).flatMap(([file, text]) => {
    const project = file.endsWith("Project.toml") && readPackage(text);
    return project
      ? [{ name: project.name, path: `${root}/${dirname(file)}`, deps: Object.keys(project.deps) }]
      : [];
  });
}

/** Those of the local packages that the roots are or need. A repository may hold many that nobody asked for. */
export function reachedFrom(roots: string[], packages: LocalPackage[]): LocalPackage[] {
  const reached = new Set(packages.filter(({ name }) => roots.includes(name)));
  for (const { deps } of reached) for (const one of packages) if (deps.includes(one.name)) reached.add(one);
  return [...reached];
}
