import { dirname } from "node:path";
import { InputError, type JobRequest, type Plan, parsePackage, required } from "@cubisect/model";
import which from "which";
import type { Lookups } from "../cache/lookups.ts";
import { runOnHost } from "../disk.ts";
import type { MirrorOf } from "../git/mirror.ts";
import type { Layer } from "../layer.ts";
import { minorOf } from "./conda/versions.ts";
import { releasesOf } from "./releases.ts";
import type { Interpreter, RegisteredSource, Requirement } from "./source.ts";

/** The program is asked where it lives, since what is on the PATH is often a launcher such as pyenv. */
export async function interpreterLayer({ name, probe }: Interpreter): Promise<Partial<Layer>> {
  const [program, ...words] = probe;
  const found = await which(program, { nothrow: true });
  const answer = found && (await runOnHost(found, words).catch(() => undefined));
  const [version, programs, ...more] = answer ? answer.stdout.trim().split("\n") : [];
  if (!version || !programs) return { needs: [name] };
  const folders = [
    dirname(programs) === "/" ? programs : dirname(programs),
    ...more.filter((one) => one !== "/"),
  ];
  return {
    inputs: Object.fromEntries(folders.map((path) => [path, { kind: "host", path, stamp: version }])),
    programs: [programs],
    versions: { [name]: version },
  };
}

/** The versions of an interpreter that a job could have. conda-forge's are old to new. */
export interface OnOffer {
  onPath: string | undefined;
  conda: string[];
}

export interface Choice {
  /** conda-forge's version, where the usual one will not do. */
  pin?: string;
  notes: string[];
}

interface Catalogue {
  sources: Record<string, RegisteredSource>;
  /** The source that the reproducer's language takes its packages from. */
  ownEcosystem: string | undefined;
  lookups: Lookups;
  mirrorOf: MirrorOf;
}

/**
 * Holds a plan to interpreters that its candidates support. The usual one is on the PATH, or else conda-forge's
 * newest. One that the user has named is kept.
 */
export async function holdInterpreters(
  plan: Plan,
  request: Pick<JobRequest, "package" | "registry">,
  catalogue: Catalogue,
): Promise<void> {
  const { sources, ownEcosystem, lookups, mirrorOf } = catalogue;
  const inUse = [ownEcosystem, ...request.package.map((spec) => parsePackage(spec).ecosystem)];
  for (const [ecosystem, { source }] of Object.entries(sources)) {
    const { interpreter } = source;
    if (!interpreter?.requirementsOf || !inUse.includes(ecosystem)) continue;
    const id = `conda:${interpreter.name}`;
    const requirements = await interpreter.requirementsOf(plan, request.registry, lookups, mirrorOf);
    if (requirements.length === 0 || plan.axes.some(({ name }) => name === id)) continue;
    const named = plan.pins.packages?.[id];
    const { pin, notes }: Choice = named
      ? { notes: unsupported(interpreter.title, named, requirements) }
      : chooseInterpreter(interpreter, await onOffer(interpreter, requirements, catalogue), requirements);
    plan.notes.push(...notes);
    if (pin) plan.pins.packages = { ...plan.pins.packages, [id]: pin };
  }
}

/** conda-forge is asked only if the one on the PATH will not do. Without it, the job can still try that one. */
async function onOffer(
  interpreter: Interpreter,
  requirements: Requirement[],
  { sources, lookups }: Catalogue,
): Promise<OnOffer> {
  const { name } = interpreter;
  const onPath = (await lookups.once(name, () => interpreterLayer(interpreter))).versions?.[name];
  if (onPath && requirements.every(({ accepts }) => accepts(onPath))) return { onPath, conda: [] };
  try {
    const { versions } = await releasesOf(parsePackage(`conda:${name}`), sources, lookups, undefined);
    return { onPath, conda: versions };
  } catch (error) {
    if (error instanceof InputError) return { onPath, conda: [] };
    throw error;
  }
}

/** Takes the version that the most candidates support. Of equals, it takes the usual one, and then the newest. */
export function chooseInterpreter(
  { title, howToGet }: Pick<Interpreter, "title" | "howToGet">,
  { onPath, conda }: OnOffer,
  requirements: Requirement[],
): Choice {
  const refusing = (version: string) => requirements.filter(({ accepts }) => !accepts(version));
  const offered = [...(onPath ? [onPath] : []), ...conda.toReversed()];
  const [usual] = offered;
  const [best] = offered.toSorted((a, b) => refusing(a).length - refusing(b).length);
  if (!usual || !best) return { notes: [] };
  const notes = unsupported(title, best, requirements);
  if (best === usual) return { notes };

  const reason = refusing(usual).find(({ accepts }) => accepts(best));
  notes.unshift(
    `${title} ${best} was used, because ${required(reason, "A reason").of} does not support ${usual}.`,
  );
  const next = minorOf(best).replace(/\d+$/, (minor) => String(Number(minor) + 1));
  if (refusing(`${next}.0`).length === 0 && !conda.some((version) => minorOf(version) === next)) {
    const advice = `The range supports ${title} ${next} too, which conda-forge lacks. If the bug needs it, put it on the PATH`;
    notes.push(`${[advice, howToGet?.(next)].filter(Boolean).join(": ")}.`);
  }
  return { pin: best, notes };
}

function unsupported(title: string, version: string, requirements: Requirement[]): string[] {
  const [first, ...more] = requirements.filter(({ accepts }) => !accepts(version));
  if (!first) return [];
  const others = more.length > 0 ? ` and ${more.length} more` : "";
  return [`${title} ${version} is not supported by ${first.of}${others}, which may fail for that reason.`];
}
