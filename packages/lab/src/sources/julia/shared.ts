import type { Installed } from "./resolve-script.ts";

export interface Shared {
  /** The packages that are no candidate, and depend on none. */
  packages: Installed[];
  /** Those of them, and the standard libraries, that the reproducer or a package outside them asks for. */
  names: string[];
}

/** What can be precompiled once for all candidates. `imports` are the reproducer's. Local packages are candidates. */
export function sharedAmong(installed: Installed[], candidates: string[], imports: string[]): Shared {
  const varying = new Set(
    installed.filter(({ name, kind }) => kind === "local" || candidates.includes(name)),
  );
  for (const { name } of varying) for (const one of installed) if (one.deps.includes(name)) varying.add(one);

  // JLLs list Pkg for the sake of Julia 1.5 and older, and no later one imports it.
  const asked = [...varying].flatMap(({ name, deps }) =>
    deps.filter((dep) => !(dep === "Pkg" && name.endsWith("_jll"))),
  );
  const isShared = (name: string) => ![...varying].some((one) => one.name === name);
  return {
    packages: installed.filter((one) => !varying.has(one)).sort((a, b) => (a.name < b.name ? -1 : 1)),
    names: [...new Set([...asked, ...imports])].filter(isShared).sort(),
  };
}
