import * as z from "zod";
import { readToml } from "../sources/manifest.ts";
import { normalName } from "../sources/pypi/index-page.ts";
import { joined, type Lockfile } from "./lockfile.ts";

const Edges = z.array(
  z.object({
    name: z.string(),
    /** Given where the lock has the package at several versions. */
    version: z.string().optional(),
    marker: z.string().optional(),
    extra: z.array(z.string()).default([]),
  }),
);
const Package = z.object({
  name: z.string().regex(/^\w[\w.-]*$/),
  version: z.string().optional(),
  source: z.record(z.string(), z.string()).default({}),
  dependencies: Edges.default([]),
  "optional-dependencies": z.record(z.string(), Edges).default({}),
  "dev-dependencies": z.record(z.string(), Edges).default({}),
});
type Package = z.infer<typeof Package>;

/** The ways in which a package comes to be installed. Each is a list of markers that must all hold. */
type Conditions = string[][];

/** Reads what `uv sync` would install. A uv.lock covers every platform, so each pin gets the markers that lead to it. */
export function readUvLock(text: string, file: string): Lockfile {
  const packages = readToml(text, file, z.object({ package: z.array(Package) })).package;
  const edgesOf = (one: Package) =>
    [
      one.dependencies,
      ...Object.values(one["optional-dependencies"]),
      ...Object.values(one["dev-dependencies"]),
    ].flat();
  const wanted = new Set(packages.flatMap(edgesOf).map(({ name }) => name));
  const roots = packages.filter(
    ({ name, source }) => !wanted.has(name) || (source.editable ?? source.virtual) === ".",
  );

  const conditions = new Map<Package, Conditions>();
  const visited = new Map<string, Conditions>();
  function visit(one: Package, extra: string | undefined, markers: string[]): void {
    const key = `${packages.indexOf(one)} ${extra}`;
    const known = visited.get(key) ?? [];
    if (known.some((way) => way.every((marker) => markers.includes(marker)))) return;
    visited.set(key, [...known, markers]);
    if (!extra) conditions.set(one, [...known, markers]);
    const development = roots.includes(one) ? one["dev-dependencies"].dev : undefined;
    const edges = extra ? one["optional-dependencies"][extra] : [...one.dependencies, ...(development ?? [])];
    for (const { name, version, marker, extra: extras } of edges ?? []) {
      const target = packages.find((other) => other.name === name && (!version || other.version === version));
      const way = marker ? [...new Set([...markers, marker])] : markers;
      if (target) for (const part of [undefined, ...extras]) visit(target, part, way);
    }
  }
  for (const root of roots) visit(root, undefined, []);

  const extras = roots.filter(isLocal).flatMap((one) => Object.keys(one["optional-dependencies"]));
  const note = `The project's extras in ${file} were not installed. To test one, save \`uv export --extra ${extras[0]}\`.`;
  const parts = [...conditions].map(([one, ways]) => partOf(one, ways));
  return joined(...parts, { notes: extras.length > 0 ? [note] : [] });
}

function isLocal({ source }: Package): boolean {
  return ["editable", "virtual", "directory"].some((kind) => kind in source);
}

function partOf(one: Package, ways: Conditions): Partial<Lockfile> {
  const { name, version, source } = one;
  if (source.virtual) return {};
  if (isLocal(one) || !version) return { local: { [name]: version ?? "" } };
  const isAlways = ways.some((way) => way.length === 0);
  const marker = isAlways
    ? ""
    : ` ; ${ways.map((way) => way.map((part) => `(${part})`).join(" and ")).join(" or ")}`;
  const address = source.git ? gitAddress(source.git) : source.url;
  return {
    pins: [
      { ecosystem: "pypi", name: normalName(name), pin: (address ? ` @ ${address}` : version) + marker },
    ],
  };
}

/** `https://host/repo?rev=main#COMMIT` → `git+https://host/repo@COMMIT`. */
function gitAddress(locked: string): string {
  const folder = /[?&](subdirectory=[^&#]+)/.exec(locked)?.[1];
  return `git+${locked.replace(/(\?.*)?#/, "@")}${folder ? `#${folder}` : ""}`;
}
