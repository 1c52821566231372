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
}

export function parsePackage(text: string): PackageSpec {
  const [, prefix, name, versions] = /^(\w+):(\w[\w.-]*)(?:@(.*))?$/.exec(text.trim()) ?? [];
  const ecosystem = ECOSYSTEMS.find((known) => known === prefix?.toLowerCase());
  if (!ecosystem || !name) {
    const forms = ECOSYSTEMS.map((known) => `${known}:NAME@VERSIONS`);
    throw new InputError(
      `"${text}" is not a package. Write ${forms.slice(0, -1).join(", ")} or ${forms.at(-1)}.`,
    );
  }
  const range = versions === undefined ? undefined : parseRange(versions);
  return { id: `${ecosystem}:${name}`, ecosystem, name, range };
}
