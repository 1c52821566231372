import { join } from "node:path";
import { compare, valid } from "@renovatebot/pep440";
import { digestOf } from "../../digest.ts";
import { folderOf } from "../../git/mirror.ts";
import { INSIDE, type Layer, stack, stepIn } from "../../layer.ts";
import { StepFailed } from "../../steps/failure.ts";
import type { Executor } from "../../steps/step.ts";
import { compareVersions } from "../conda/versions.ts";
import { manifestsIn } from "../manifest.ts";
import { isInUse, type Source } from "../source.ts";
import { indexOf, normalName, releasesIn } from "./index-page.ts";
import {
  importedRequirements,
  type LocalProject,
  localProjects,
  nameIn,
  ownRequirements,
} from "./requirements.ts";
import { findUv, UV, type Uv } from "./uv.ts";
import { installVenv, VENV_PYTHON } from "./venv.ts";

const BUILT = "/cubisect/python-checkout";
const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg"];

export const pypi: Source = {
  releases(name, lookups, registry) {
    const index = indexOf(registry);
    const list = () => releasesIn(index, name);
    const about = `the versions of pypi:${normalName(name)} (index ${digestOf(index).slice(0, 8)})`;
    return registry && !lookups.offline ? lookups.remember(about, list) : lookups.download(about, list);
  },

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

  async install(wanted, below, executor, lookups) {
    if (!isInUse(wanted)) return undefined;
    const { packages, checkedOut, isLanguageOwn } = wanted;
    const { files, registry } = wanted.spec;
    const usesCheckout = INSIDE.checkout in below.inputs && (isLanguageOwn || checkedOut !== undefined);
    const projects = localProjects(
      usesCheckout ? await manifestsIn(below, MANIFESTS, executor) : {},
      INSIDE.checkout,
    );

    const named = Object.entries(packages).map(([name, version]) => `${name}==${version}`);
    const local = [checkedOut, ...projects.map(({ name }) => name)].flatMap((name) =>
      name ? normalName(name) : [],
    );
    const taken = [...local, ...named.map(nameIn)];
    const required = [
      ...named.filter((line) => !local.includes(nameIn(line))),
      ...ownRequirements(files).filter((line) => !taken.includes(nameIn(line))),
      ...projects
        .flatMap(({ dependencies = [] }) => dependencies)
        .filter((line) => !local.includes(nameIn(line))),
    ];
    const unbuilt = usesCheckout ? onPythonPath([INSIDE.checkout]) : undefined;
    // With nothing to install, the machine's Python is used with the packages that it has.
    if (required.length + projects.length === 0) return unbuilt;

    const conda = Object.keys(below.versions).flatMap((id) => /^conda:(.*)/.exec(id)?.[1] ?? []);
    const runner = wanted.spec.entry.tests?.runner ?? [];
    const imported = importedRequirements(files, [taken, required.map(nameIn), conda, runner].flat());
    const forced = required.filter((line) => wanted.forced.includes(nameIn(line)));
    const uv = await findUv(registry, executor, lookups);
    const { layer, links } = await installVenv([...required, ...imported], forced, below, uv, executor);
    const repositories = Object.keys(packages).flatMap((name) => {
      const repo = repositoryIn(links.get(normalName(name)) ?? [], registry);
      return repo ? [[`pypi:${name}`, repo]] : [];
    });
    const checkout =
      projects.length > 0
        ? await buildCheckout(projects, stack(layer, below), registry, uv, executor)
        : unbuilt;
    return stack(checkout, layer, { repositories: Object.fromEntries(repositories) });
  },
};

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
  const noDeps = projects.every(({ dependencies }) => dependencies) ? ["--no-deps"] : [];
  const step = stepIn(uv.over(below), {
    kind: "fetch",
    command: [UV, "pip", "install", VENV_PYTHON, `--target=${BUILT}`, ...noDeps, ...folders, ...uv.index],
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
