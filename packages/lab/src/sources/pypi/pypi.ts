import { join } from "node:path";
import { compare, valid } from "@renovatebot/pep440";
import type { Lookups } from "../../cache/lookups.ts";
import { digestOf } from "../../digest.ts";
import { folderOf } from "../../git/mirror.ts";
import { INSIDE, type Layer, stack, stepIn } from "../../layer.ts";
import { StepFailed } from "../../steps/failure.ts";
import type { Executor } from "../../steps/step.ts";
import { ownEnvironment } from "../conda/environment-file.ts";
import { nameInSpec } from "../conda/specs.ts";
import { compareVersions } from "../conda/versions.ts";
import { manifestsIn } from "../manifest.ts";
import { isInUse, type Release, type Source, type Wanted } from "../source.ts";
import { contentsOf, lackingIn } from "./contents.ts";
import { cupyLayer, needsNumbaCuda, pythonWithHeaders, usesTriton } from "./gpu-needs.ts";
import { indexOf, normalName, releasesIn } from "./index-page.ts";
import { extrasOf, installPlan } from "./install-plan.ts";
import { type LocalProject, localProjects, ownRequirements } from "./requirements.ts";
import { findUv, UV, type Uv } from "./uv.ts";
import { installVenv, VENV_PYTHON, type Venv } from "./venv.ts";

const BUILT = "/cubisect/python-checkout";
const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg"];

export const pypi: Source = {
  releases,

  compare: (a, b) => (valid(a) && valid(b) ? compare(a, b) : compareVersions(a, b)),

  interpreter: {
    name: "python",
    title: "Python",
    probe: [
      "python3",
      "-Ic",
      'import os, sys; print(sys.version.split()[0], os.path.dirname(sys.executable), sys.base_prefix, sep="\\n")',
    ],
  },

  lock: { lackingIn },

  async needs({ spec, locked }, interpreter) {
    const { specs, notes } = await ownEnvironment(locked ? {} : spec.files);
    const fromConda = [
      ...specs.map(nameInSpec),
      ...idsIn("conda", { ...spec.selection.locked, ...spec.selection.packages }),
    ];
    const numba = !locked && fromConda.includes("numba") && needsNumbaCuda(spec) ? ["numba-cuda"] : [];
    const python = usesTriton(spec) && !fromConda.includes("python") ? pythonWithHeaders(interpreter) : [];
    return { needs: [...specs, ...numba, ...python], notes };
  },

  async install(wanted, below, executor, lookups) {
    if (!isInUse(wanted)) return undefined;
    const { packages, checkedOut, isLanguageOwn } = wanted;
    const { registry } = wanted.spec;
    const usesCheckout = INSIDE.checkout in below.inputs && (isLanguageOwn || checkedOut !== undefined);
    const own = wanted.locked ? [] : await ownRequirements(wanted.spec.files);
    const projects = localProjects(
      usesCheckout ? await manifestsIn(below, MANIFESTS, executor) : {},
      INSIDE.checkout,
      (name) => extrasOf(name ?? checkedOut, wanted.spec, own),
    );
    const unbuilt = usesCheckout ? onPythonPath([INSIDE.checkout]) : undefined;
    const listing = (name: string) => releases(name, lookups, registry);
    const planned = await installPlan(wanted, own, projects, idsIn("conda", below.versions), listing);
    if (!planned) return unbuilt;

    const uv = await findUv(registry, executor, lookups, planned.plan.variant);
    const venv = await installVenv(planned.title, planned.plan, below, uv, executor);
    requireExtras(wanted, venv);
    const repositories = Object.keys(packages).flatMap((name) => {
      const repo = repositoryIn(venv.packages.get(normalName(name))?.links ?? [], registry);
      return repo ? [[`pypi:${name}`, repo]] : [];
    });
    // With `--build`, the checkout is built in place by the user's own command.
    const checkout =
      projects.length > 0 && !wanted.spec.build
        ? await buildCheckout(projects, stack(venv.layer, below), registry, uv, executor)
        : unbuilt;
    const hasCupy = [...venv.packages.keys()].some((name) => name.startsWith("cupy"));
    return stack(checkout, venv.layer, hasCupy ? cupyLayer(venv.cudaLibraries, below) : undefined, {
      repositories: Object.fromEntries(repositories),
      // Saved environments are often at odds with what their packages ask for.
      notes: venv.overridden && !wanted.locked ? [OVERRIDDEN] : [],
      contents: wanted.locked?.length ? contentsOf(venv) : {},
    });
  },
};

const OVERRIDDEN =
  "Some candidates were installed although another package asks for a different version, so a failure may only mean that the two do not work together.";

function releases(name: string, lookups: Lookups, registry: string | undefined): Promise<Release[]> {
  const index = indexOf(registry);
  const list = () => releasesIn(index, name);
  const about = `the releases of pypi:${normalName(name)} (index ${digestOf(index).slice(0, 8)})`;
  return registry && !lookups.offline ? lookups.remember(about, list) : lookups.download(about, list);
}

/** The names of one ecosystem's packages among the keys of a table. */
function idsIn(ecosystem: string, table: Record<string, string> = {}): string[] {
  return Object.keys(table).flatMap((id) => (id.startsWith(`${ecosystem}:`) ? id.replace(/^\w+:/, "") : []));
}

/** uv only warns of an extra that a release lacks, and the trial would then run without its GPU support. */
function requireExtras(wanted: Wanted, venv: Venv): void {
  for (const [name, version] of Object.entries(wanted.packages)) {
    const installed = venv.packages.get(normalName(name));
    if (!installed) continue;
    const inMarkers = installed.requires.flatMap((line) => line.match(/(?<=extra *== *["'])[^"']+/g) ?? []);
    const known = [...installed.extras, ...inMarkers].map(normalName);
    const lacking = extrasOf(name, wanted.spec, []).find((extra) => !known.includes(normalName(extra)));
    if (lacking) throw new StepFailed("install", `${name} ${version} has no extra ${lacking}.`);
  }
}

/** Only a package from a local index may name a folder of this machine. */
function repositoryIn(links: string[], registry: string | undefined): string | undefined {
  const hosted = /https:\/\/(?:github|gitlab)\.com\/(?!sponsors\/)[\w.-]+\/[\w.-]+/;
  const named = /^(?:source|repository|code)[^,]*, (.+)/im.exec(links.join("\n"))?.[1];
  const isAllowed = named && (!folderOf(named) || (registry && folderOf(registry)));
  return isAllowed ? (hosted.exec(named)?.[0] ?? named) : hosted.exec(links.join("\n"))?.[0];
}

function onPythonPath(folders: string[]): Partial<Layer> {
  return { env: { PYTHONPATH: folders.flatMap((path) => [join(path, "src"), path]).join(":") } };
}

/** The checkout's packages, built and put before all others. */
async function buildCheckout(
  projects: LocalProject[],
  below: Layer,
  registry: string | undefined,
  uv: Uv,
  executor: Executor,
): Promise<Partial<Layer>> {
  const folders = projects.map(({ folder }) => folder);
  const targets = projects.map(({ folder, extras }) => (extras.length > 0 ? `${folder}[${extras}]` : folder));
  const noDeps = projects.every(({ dependencies }) => dependencies) ? ["--no-deps"] : [];
  const step = stepIn(uv.over(below), {
    kind: "fetch",
    command: [UV, "pip", "install", VENV_PYTHON, `--target=${BUILT}`, ...noDeps, ...targets, ...uv.index],
    output: BUILT,
    host: { tools: "all", words: [] },
  });
  try {
    const { input } = await executor.make({ title: "The checkout", step, read: () => null });
    return { inputs: { [BUILT]: input }, programs: [`${BUILT}/bin`], env: { PYTHONPATH: BUILT } };
  } catch (error) {
    // A private index often lacks setuptools and its like, which plain Python does not need.
    const lacksBackend =
      error instanceof StepFailed && error.executed?.stderr.includes("Failed to resolve requirements from");
    if (!lacksBackend || !registry) throw error;
    const note = "The index lacks the checkout's build backend, so its Python files were used unbuilt.";
    return { ...onPythonPath(folders), notes: [note] };
  }
}
