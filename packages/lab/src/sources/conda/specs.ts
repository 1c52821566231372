import { withoutBuildString } from "@cubisect/model";
import { compareVersions } from "./versions.ts";

/** `numpy>=1.2` → `numpy`. */
export function nameInSpec(spec: string): string {
  return spec.replace(/[^\w.+-].*/s, "").toLowerCase();
}

/** `numpy=1.26.4=py311_0` → `numpy==1.26.4`. */
export function withoutBuild(spec: string): string {
  return spec.replace(/^([\w.+-]+)(?:==?| +)(\d[^=<>,|\s]*)[= ]+[\w.*+]+$/, "$1==$2");
}

/** The packages that micromamba's solver found no version or build of. */
export function lackingIn(output: string): string[] {
  return [...output.matchAll(/^ {4}(?:[├└]─ )?(\w[\w.+-]*) .*does not exist/gm)].flatMap(
    ([, name]) => name ?? [],
  );
}

/** Whether `VERSION=BUILD` meets an entry of a package's `depends`, such as `python_abi 3.12.* *_cp312`. */
export function meets(pin: string, dependency: string): boolean {
  const version = withoutBuildString(pin);
  const [, versions = "*", build = "*"] = dependency.trim().split(/\s+/);
  const builds = new RegExp(`^${build.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`);
  return (
    builds.test(pin.slice(version.length + 1)) &&
    versions.split("|").some((terms) => terms.split(",").every((term) => meetsTerm(version, term)))
  );
}

function meetsTerm(version: string, term: string): boolean {
  const operator = term.replace(/[^=<>!~].*/, "");
  const bound = term.slice(operator.length).replace(/\.?\*$/, "");
  const order = compareVersions(version, bound);
  const startsWith = (start: string) => !start || `${version}.`.startsWith(`${start}.`);
  const isEqual = order === 0 || ((term.endsWith("*") || operator === "=") && startsWith(bound));
  const results: Record<string, boolean> = {
    ">": order > 0,
    ">=": order >= 0,
    "<": order < 0,
    "<=": order <= 0,
    "!=": !isEqual,
    "~=": order >= 0 && startsWith(bound.replace(/\.[^.]*$/, "")),
  };
  return results[operator] ?? isEqual;
}
