import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "@cubisect/model";
import * as z from "zod";
import type { Lookups } from "../../cache/lookups.ts";
import { digestOf } from "../../digest.ts";
import { removeFolder } from "../../disk.ts";
import { cloneTip, folderOf } from "../../git/mirror.ts";
import type { Input } from "../../steps/step.ts";
import { readToml, stampOfIndex } from "../manifest.ts";
import type { Release } from "../source.ts";
import { type Bounds, isInRange } from "./bounds.ts";

const GENERAL = "https://github.com/JuliaRegistries/General.git";
const FRESH_MS = 60 * 60_000;
const KEPT_MS = 7 * 24 * FRESH_MS;

const Index = z.object({ packages: z.record(z.string(), z.object({ name: z.string(), path: z.string() })) });
const Versions = z.record(z.string(), z.object({ yanked: z.boolean().optional() }));
const Compat = z.record(z.string(), z.record(z.string(), z.union([z.string(), z.array(z.string())])));
const Package = z.object({ repo: z.string().optional() });

/** A Julia registry, as a folder on this machine. */
export class Registry {
  /** The folders of repositories that Pkg must be shown. Only a registry in a folder may name any. */
  readonly localRepositories = new Set<string>();

  private constructor(
    readonly folder: string,
    readonly input: Input,
    private readonly isLocal: boolean,
    private readonly paths: Map<string, string>,
  ) {}

  static open(where = GENERAL, lookups: Lookups): Promise<Registry> {
    return lookups.once(`the packages of ${where}`, async () => {
      const local = folderOf(where);
      const isPlain = local && !existsSync(join(local, "objects"));
      const folder = isPlain ? local : await snapshot(where, lookups);
      const index = await readFile(join(folder, "Registry.toml"), "utf8").catch(() => {
        throw new InputError(`${where} is not a Julia registry: it has no Registry.toml.`);
      });
      const packages = Object.values(readToml(index, `${where}/Registry.toml`, Index).packages);
      const paths = new Map(
        packages.filter(({ path }) => !path.includes("..")).map(({ name, path }) => [name, path]),
      );
      const stamp = local ? await stampOfIndex(local, lookups) : where;
      const registry = new Registry(
        folder,
        { kind: "host", path: folder, stamp },
        local !== undefined,
        paths,
      );
      for (const name of local ? paths.keys() : []) {
        const repo = await registry.repository(name);
        const path = repo && folderOf(repo);
        if (path) registry.localRepositories.add(path);
      }
      return registry;
    });
  }

  get size(): number {
    return this.paths.size;
  }

  /** A package's folder within the registry. */
  pathOf(name: string): string | undefined {
    return this.paths.get(name);
  }

  /** The registry's name for what a user may have written as `cuda` or `CUDA.jl`. */
  spelling(name: string): string | undefined {
    const wanted = name.replace(/\.jl$/i, "").toLowerCase();
    return this.paths.has(name)
      ? name
      : [...this.paths.keys()].find((known) => known.toLowerCase() === wanted);
  }

  async releases(name: string): Promise<Release[]> {
    const versions = (await this.#read(name, "Versions.toml", Versions)) ?? {};
    return Object.entries(versions).map(([version, { yanked }]) => ({
      version,
      withheld: yanked || /^[\d.]+-/.test(version),
    }));
  }

  /** They are those of the release's Project.toml, unless they were narrowed after it came out. */
  async bounds(name: string, version: string): Promise<Bounds> {
    const bounds: Bounds = {};
    for (const file of ["Compat.toml", "WeakCompat.toml"]) {
      for (const [releases, entries] of Object.entries((await this.#read(name, file, Compat)) ?? {})) {
        if (!isInRange(version, releases)) continue;
        for (const [dependency, ranges] of Object.entries(entries))
          bounds[dependency] = [...(bounds[dependency] ?? []), [ranges].flat()];
      }
    }
    return bounds;
  }

  async repository(name: string): Promise<string | undefined> {
    const repo = (await this.#read(name, "Package.toml", Package))?.repo;
    return repo && (this.isLocal || !folderOf(repo)) ? repo : undefined;
  }

  async #read<T>(name: string, file: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const path = join(this.folder, this.paths.get(name) ?? "\0", file);
    return existsSync(path) ? readToml(await readFile(path, "utf8"), path, schema) : undefined;
  }
}

/** A clone that never changes, since an install may be reading it. */
async function snapshot(where: string, lookups: Lookups): Promise<string> {
  const root = join(lookups.home, "registries", digestOf(where));
  const about = `the Julia registry ${where}`;
  const ask = async () => {
    await mkdir(root, { recursive: true });
    for (const old of await readdir(root)) {
      if (Date.now() - (await stat(join(root, old))).mtimeMs > KEPT_MS) await removeFolder(join(root, old));
    }
    const name = randomUUID();
    await cloneTip(where, join(root, `${name}.part`));
    await rename(join(root, `${name}.part`), join(root, name));
    return name;
  };
  return join(root, await lookups.download(about, ask, folderOf(where) ? 0 : FRESH_MS));
}
