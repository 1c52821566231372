import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { Contents, Requirement } from "../layer.ts";
import { compareVersions } from "../sources/conda/versions.ts";
import type { Registry } from "../sources/julia/registry.ts";
import { readToml } from "../sources/manifest.ts";
import { joined, type Lockfile, type Pin } from "./lockfile.ts";

const Entries = z.record(
  z.string().regex(/^\w+$/),
  z.tuple([
    z.object({
      version: z
        .string()
        .regex(/^\d[\w.+-]*$/)
        .optional(),
      "git-tree-sha1": z.string().optional(),
      path: z.string().optional(),
      "repo-url": z.string().optional(),
    }),
  ]),
);
/** Before Julia 1.7, the packages were at the top. */
const Manifest = z.union([
  z.object({ julia_version: z.string().optional(), deps: Entries }),
  Entries.transform((deps) => ({ julia_version: undefined, deps })),
]);

export function readManifest(text: string, file: string): Lockfile {
  const { deps, julia_version: julia } = readToml(text, file, Manifest);
  const parts = Object.entries(deps).map(([name, [entry]]): Partial<Lockfile> => {
    const { version, path, "git-tree-sha1": tree, "repo-url": repo } = entry;
    if (path || repo) return { local: { [name]: `${version} ${tree}` } };
    // What comes with Julia has no tree.
    return version && tree ? { pins: [{ ecosystem: "julia", name, pin: version }] } : {};
  });
  return { ...joined(...parts), julia };
}

const Bounds = z.union([z.string(), z.array(z.string())]);
const Sections = z.record(z.string(), z.record(z.string(), Bounds));

/** What the registry says that each of these releases requires. Those that it lacks are left out. */
export async function juliaContents(pins: Pin[], registry: Registry): Promise<Contents> {
  const contents: Contents = {};
  for (const { name, pin } of pins) {
    const path = registry.pathOf(name);
    if (!path || !(await registry.releases(name)).some(({ version }) => version === pin)) continue;
    const entriesOf = async (file: string) => {
      const text = await readFile(join(registry.folder, path, file), "utf8").catch(() => undefined);
      const sections = Object.entries(readToml(text, `${path}/${file}`, Sections));
      return sections.flatMap(([range, entries]) => (isWithin(range, pin) ? Object.entries(entries) : []));
    };
    const bounds = new Map(await entriesOf("Compat.toml"));
    const requires = (await entriesOf("Deps.toml")).map(([dependency]): Requirement => {
      const ranges = [bounds.get(dependency) ?? "*"].flat();
      return {
        id: `julia:${dependency}`,
        accepts: (version) => ranges.some((range) => isWithin(range, version)),
      };
    });
    contents[`julia:${name}`] = { pin, requires };
  }
  return contents;
}

/** A registry's range, such as `0.5-1`, ends with the last version that starts with its upper bound. */
function isWithin(range: string, version: string): boolean {
  const [low, high = low] = range.split("-").map((bound) => bound.trim());
  const comparedTo = (bound: string | undefined) =>
    !bound || bound === "*"
      ? 0
      : compareVersions(version.split(/[.+-]/).slice(0, bound.split(".").length).join("."), bound);
  return comparedTo(low) >= 0 && comparedTo(high) <= 0;
}
