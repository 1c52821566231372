import { InputError } from "./errors.ts";

/** What `A..B`, `A,B,C` and `A` mean. A span may leave either end open. */
export type Range =
  | { kind: "span"; old?: string; new?: string }
  | { kind: "list"; values: string[] }
  | { kind: "pin"; value: string };

// Two dots next to a slash belong to a folder's path.
const SPAN = /(?<!\/)\.\.(?!\/)/;

export function parseRange(text: string): Range {
  const ends = text.split(SPAN).map((end) => end.trim());
  const values = text.split(",").map((value) => value.trim());
  const malformed = () =>
    new InputError(`"${text}" is not a range. Write OLD..NEW, a list such as A,B,C, or one value.`);

  if ([...ends, ...values].some((word) => word.startsWith("-"))) throw malformed();
  if (ends.length === 1) {
    if (values.includes("")) throw malformed();
    return values.length > 1 ? { kind: "list", values } : { kind: "pin", value: text.trim() };
  }
  const [old, newer] = ends;
  if (ends.length > 2 || values.length > 1 || newer?.startsWith(".") || !(old || newer)) throw malformed();
  return { kind: "span", ...(old && { old }), ...(newer && { new: newer }) };
}

/** Names a checkout's uncommitted changes, wherever a commit can be named. */
export const WORKTREE = "WORKTREE";

/** The ends of a span, or the values of a list or a pin. */
export function valuesOf(range: Range): string[] {
  if (range.kind === "span") return [range.old, range.new].filter((end) => end !== undefined);
  return range.kind === "list" ? range.values : [range.value];
}

export function namesWorkTree(commits: string | undefined): boolean {
  return commits !== undefined && valuesOf(parseRange(commits)).includes(WORKTREE);
}

export const ECOSYSTEMS = ["conda", "julia", "pypi"] as const;
export type Ecosystem = (typeof ECOSYSTEMS)[number];

export interface PackageName {
  /** `conda:cccl`: how axes, selections and environments name it. */
  id: string;
  ecosystem: Ecosystem;
  name: string;
}

export interface PackageSpec extends PackageName {
  /** Absent: the newest release. */
  range?: Range;
  /** Of a Python package: `jax[cuda12]`. */
  extras?: string[];
  /** The conda build string of all its versions: `2.5.1=cuda*`. Where they have different ones, `range` keeps them. */
  build?: string;
}

export function parsePackage(text: string): PackageSpec {
  const [, prefix, name, extras, versions] =
    /^(\w+):(\w[\w.-]*)(\[[\w., -]*\])?(?:@(.*))?$/.exec(text.trim()) ?? [];
  const ecosystem = ECOSYSTEMS.find((known) => known === prefix?.toLowerCase());
  if (!ecosystem || !name) {
    const forms = ECOSYSTEMS.map((known) => `${known}:NAME@VERSIONS`);
    throw new InputError(
      `"${text}" is not a package. Write ${forms.slice(0, -1).join(", ")} or ${forms.at(-1)}.`,
    );
  }
  if (extras && ecosystem !== "pypi")
    throw new InputError(`"${text}" has extras, which only pypi packages have.`);
  const spec = {
    id: `${ecosystem}:${name}`,
    ecosystem,
    name,
    extras: extras?.match(/\w[\w.-]*/g) ?? undefined,
  };
  if (versions === undefined) return spec;

  const range = parseRange(versions);
  const words = versions.split(/\.\.|,/).map((word) => word.trim());
  const builds = words.flatMap((word) => /(?<==).*/.exec(word) ?? []);
  if (
    builds.length > 0 &&
    (ecosystem !== "conda" || words.some((word) => !/^([^=]+(=[\w.*+]+)?)?$/.test(word)))
  ) {
    throw new InputError(
      `"${text}" has a stray "=". Only a conda version takes a build string: conda:NAME@1.2=BUILD.`,
    );
  }
  const [build, another] = new Set(builds);
  const isShared = build && !another && (range.kind === "span" || builds.length === words.length);
  return isShared
    ? { ...spec, build, range: parseRange(versions.replaceAll(`=${build}`, "")) }
    : { ...spec, range };
}

/** `2.5.1=cuda126_0` → `2.5.1`. */
export function withoutBuildString(version: string): string {
  return version.replace(/=.*/, "");
}

/** The same package, with its extras and its build string, at other versions. Without any, at its newest. */
export function packageAt(
  { id, extras, build }: Pick<PackageSpec, "id" | "extras" | "build">,
  versions?: string,
): string {
  const name = extras ? `${id}[${extras}]` : id;
  if (!versions) return name;
  return `${name}@${build ? versions.replace(/,|$/g, (end) => `=${build}${end}`) : versions}`;
}
