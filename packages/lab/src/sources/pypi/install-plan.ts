import { parsePackage } from "@cubisect/model";
import { requirementOf } from "../../lockfiles/lockfile.ts";
import type { TrialSpec } from "../../spec.ts";
import type { Release, Wanted } from "../source.ts";
import { companionsOf } from "./gpu-needs.ts";
import { normalName, variantOf } from "./index-page.ts";
import type { InstallPlan } from "./install-script.ts";
import { importedRequirements, type LocalProject, nameIn } from "./requirements.ts";

/** conda-forge's names for what PyPI calls otherwise. */
const PYPI_NAMES: Record<string, string> = { pytorch: "torch" };

/**
 * What a trial's virtual environment must hold. It gives nothing where the interpreter's own packages will do.
 * `own` are the reproducer's requirements, and `fromConda` are the packages that conda has installed below it.
 */
export async function installPlan(
  wanted: Wanted,
  own: string[],
  projects: LocalProject[],
  fromConda: string[],
  releasesOf: (name: string) => Promise<Release[]>,
): Promise<{ title: string; plan: Omit<InstallPlan, "install"> } | undefined> {
  const { packages, locked = [], checkedOut, spec } = wanted;
  const local = [checkedOut, ...projects.map(({ name }) => name)].flatMap((name) =>
    name ? normalName(name) : [],
  );
  const exceptOf = (names: string[]) => (line: string) => !names.includes(nameIn(line));
  const pinOf = async (name: string, version: string) => {
    const extras = extrasOf(name, spec, own);
    // `==2.5.0` also takes 2.5.0+cpu.
    const hasVariants =
      specOf(name, spec) && (await releasesOf(name)).some((one) => one.version.startsWith(`${version}+`));
    return `${normalName(name)}${extras.length > 0 ? `[${extras}]` : ""}${hasVariants ? "===" : "=="}${version}`;
  };
  const named = await Promise.all(Object.entries(packages).map(([name, version]) => pinOf(name, version)));
  const saved = locked.map(requirementOf).filter(exceptOf([...local, ...named.map(nameIn)]));
  const isExact = (line: string) => /^[^;]*(==|@)/.test(line);
  const held = [...named.filter(exceptOf(local)), ...saved.filter(isExact)].sort();
  const isForced = (line: string) => wanted.forced.map(normalName).includes(nameIn(line));
  const pinned = held.filter((line) => !isForced(line));
  const asked = [
    ...pinned,
    ...saved.filter((line) => !isExact(line)).sort(),
    ...own.filter(exceptOf([...local, ...pinned.map(nameIn)])),
    ...projects.flatMap(({ dependencies = [] }) => dependencies).filter(exceptOf(local)),
  ];

  const asPypi = (name: string) => PYPI_NAMES[name] ?? name;
  const provided = [local, asked.map(nameIn), fromConda.map(asPypi), spec.entry.tests?.runner ?? []].flat();
  const required = [...asked, ...importedRequirements(spec.files, provided)];
  const hasCondaPython = fromConda.includes("python");
  // With nothing to install, the machine's Python is used with the packages that it has.
  if ((hasCondaPython ? required : asked).length + held.length + projects.length === 0) return undefined;

  const underTest = Object.keys(spec.selection.packages ?? {}).flatMap((id) => {
    const { ecosystem, name } = parsePackage(id);
    return ecosystem === "conda" ? asPypi(normalName(name)) : [];
  });
  const versions = held.flatMap((line) => /==+([^\s;]+)/.exec(line)?.[1] ?? []);
  const shown = [...held, ...required.filter(exceptOf(held.map(nameIn)))].slice(0, 3);
  return {
    title: (locked.length === 0 && shown.join(", ").replace(/==+/g, " ")) || "The Python environment",
    plan: {
      required,
      pinned,
      forced: held.filter(isForced),
      optional: companionsOf([...required.map(nameIn), ...local], spec).filter(exceptOf(local)),
      prereleases: versions.some((version) => /\d\.?(dev|a|b|rc)\d/.test(version.replace(/\+.*/, ""))),
      variant: versions.map(variantOf).find((variant) => variant && /^(cpu|cu|rocm|xpu)/.test(variant)),
      overConda: hasCondaPython ? [...asked, ...held].filter(exceptOf(underTest)).map(nameIn) : undefined,
    },
  };
}

function specOf(name: string, spec: TrialSpec) {
  return spec.package
    .map(parsePackage)
    .find((one) => one.ecosystem === "pypi" && normalName(one.name) === normalName(name));
}

/** A package's extras: those that `--package` names, or else those of the reproducer's own requirement. */
export function extrasOf(name: string | undefined, spec: TrialSpec, own: string[]): string[] {
  if (!name) return [];
  const line = own.find((one) => nameIn(one) === normalName(name));
  return specOf(name, spec)?.extras ?? line?.match(/^[\w.-]+ *\[(.*?)\]/)?.[1]?.match(/[\w.-]+/g) ?? [];
}
