import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { removeFolder } from "../../disk.ts";
import { type Executor, type Input, partOf } from "../../steps/step.ts";
import { CREATE, indexFolder, micromamba } from "./micromamba.ts";

const MICROMAMBA = "/cubisect/micromamba";

export type Packages = Record<
  string,
  Omit<z.infer<typeof Installed>, "name" | "extracted_package_dir"> & { repository?: string }
>;

/** An installed conda environment. */
export interface Prefix<Facts> {
  input: Input;
  /** Where it must be mounted. */
  path: string;
  packages: Packages;
  facts: Facts;
}

export interface WantedPrefix {
  /** For messages: "Toolkit 12.4.131". */
  title: string;
  specs: string[];
  /** Prefixes that are used together need different names. */
  name: string;
  /** Whether to keep it for good, though newer builds of its dependencies may come out. */
  exact?: boolean;
  /** The driver's CUDA version to solve for. An install sees no driver, and conda would pick CPU builds. */
  cuda?: string;
}

/** A package that needs a newer driver is installed all the same: it may be only built against, or run elsewhere. */
const WITH_ANY_DRIVER = `errors=$("$@" 2>&1 >/dev/null) && exit
case $errors in *__cuda*) exec env CONDA_OVERRIDE_CUDA=99 "$@";; esac
printf '%s\\n' "$errors" >&2; exit 1`;

/** Installs packages at the path where they will always be mounted. `look` reads facts from the new prefix. */
export async function installPrefix<Facts>(
  { title, specs, name, exact, cuda }: WantedPrefix,
  look: (prefix: string) => Facts,
  executor: Executor,
  home: string,
): Promise<Prefix<Facts>> {
  const root = `/cubisect/${name}`;
  const create = [MICROMAMBA, ...CREATE, "--no-rc", "--prefix", `${root}/prefix`, ...specs];
  const { value, input } = await executor.make({
    title,
    step: {
      kind: "fetch",
      exact,
      command: cuda ? ["sh", "-c", WITH_ANY_DRIVER, "sh", ...create] : create,
      // Downloads lie beside the prefix, so that they are linked into it rather than copied.
      env: { MAMBA_ROOT_PREFIX: root, ...channelMirror(), ...(cuda && { CONDA_OVERRIDE_CUDA: cuda }) },
      inputs: {
        [MICROMAMBA]: { kind: "tool", locate: () => micromamba(home) },
        [`${root}/pkgs/cache`]: { kind: "tool", locate: () => indexFolder(home), writable: true },
      },
      output: root,
    },
    async read(_, folder) {
      const packages = await readPackages(folder, root);
      await removeFolder(join(folder, "pkgs"));
      return { packages, facts: look(join(folder, "prefix")) };
    },
  });
  return { ...value, input: partOf(input, "prefix"), path: `${root}/prefix` };
}

function channelMirror(): Record<string, string> {
  const alias = process.env.MAMBA_CHANNEL_ALIAS ?? process.env.CONDA_CHANNEL_ALIAS;
  return alias ? { MAMBA_CHANNEL_ALIAS: alias } : {};
}

const Installed = z.object({
  name: z.string(),
  version: z.string(),
  build: z.string(),
  depends: z.array(z.string()).catch([]),
  constrains: z.array(z.string()).catch([]),
  extracted_package_dir: z.string().default(""),
});
const About = z.object({
  dev_url: z.string().optional(),
  repository: z.string().optional(),
  home: z.string().optional(),
});

async function readPackages(folder: string, root: string): Promise<Packages> {
  const json = async (path: string): Promise<unknown> => JSON.parse(await readFile(path, "utf8"));
  const records = join(folder, "prefix/conda-meta");
  const packages: Packages = {};
  for (const record of (await readdir(records)).filter((file) => file.endsWith(".json"))) {
    const { name, extracted_package_dir, ...facts } = Installed.parse(await json(join(records, record)));
    const about = await json(join(folder, extracted_package_dir.slice(root.length), "info/about.json"))
      .then((read) => About.parse(read))
      .catch(() => ({}));
    const repository = Object.values(about)
      .map((url) => url?.match(/^https:\/\/git(hub|lab)\.com\/[\w.-]+\/[\w.-]+/)?.[0])
      .find(Boolean);
    packages[name] = { ...facts, repository };
  }
  return packages;
}
