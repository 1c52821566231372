import { dirname } from "node:path";
import { type Files, languageOfFile } from "@cubisect/model";
import * as z from "zod";
import { ownFile, readToml } from "../manifest.ts";

const Names = z.record(z.string(), z.string()).default({});
const Project = z.object({
  name: z.string().optional(),
  uuid: z.string().optional(),
  deps: Names,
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
  `Base Core Main ArgTools Artifacts Base64 CRC32c Dates Distributed Downloads FileWatching Future
   InteractiveUtils LazyArtifacts LibCURL LibGit2 Libdl LinearAlgebra Logging Markdown Mmap NetworkOptions Pkg
   Printf Profile REPL Random SHA Serialization SharedArrays Sockets SparseArrays Statistics StyledStrings
   SuiteSparse TOML Tar Test UUIDs Unicode`.split(/\s+/),
);

/** The packages that a reproducer loads, other than Julia's own. */
export function importsOf(files: Files): string[] {
  const code = Object.entries(files)
    .filter(([name]) => Object.keys(files).length === 1 || languageOfFile(name) === "julia")
    .map(([, text]) => text.replace(/#=[\s\S]*?(=#|$)|"""[\s\S]*?("""|$)|#.*/g, ""))
    .join("\n");
  const lists = code.matchAll(/(?:^|;)[ \t\uFEFF]*(?:@\w+ +)?(?:using|import)[ \t]+((?:,\s*|[^:;\n])+)/gm);
  const names = [...lists].flatMap(([, list]) => list?.match(/(?<=^|,\s*)\w+/g) ?? []);
  return [...new Set(names)].filter((name) => !STANDARD.has(name)).sort();
}

/** The reproducer's own project. A Manifest is not read: one cannot cover a range. */
export function ownProject(files: Files): Project {
  return readToml(ownFile(files, "project.toml", "juliaproject.toml"), "Project.toml", Project);
}

export function ownPreferences(files: Files): Record<string, unknown> {
  const text = ownFile(files, "localpreferences.toml");
  return readToml(text, "LocalPreferences.toml", z.record(z.string(), z.unknown()));
}

/** `manifests` are the Project.toml files under `root`. One that cannot be read is no package. */
export function localPackages(manifests: Files, root: string): LocalPackage[] {
  return Object.entries(manifests).flatMap(([file, text]) => {
    if (!file.endsWith("Project.toml")) return [];
    try {
      const { name, uuid, deps } = readToml(text, file, Project);
      return name && uuid ? [{ name, path: `${root}/${dirname(file)}`, deps: Object.keys(deps) }] : [];
    } catch {
      return [];
    }
  });
}

/** Those of the local packages that the roots are or need. A repository may hold many that nobody asked for. */
export function reachedFrom(roots: string[], packages: LocalPackage[]): LocalPackage[] {
  const reached = new Set(packages.filter(({ name }) => roots.includes(name)));
  for (const { deps } of reached) for (const one of packages) if (deps.includes(one.name)) reached.add(one);
  return [...reached];
}
