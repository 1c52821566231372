import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "@cubisect/model";
import type { RunnerSettings } from "./execution.ts";
import { isWithin, outermost, pathsIn, realPath } from "./paths.ts";

const SYSTEM = /^(usr|opt|s?bin|lib(32|64|x32)?)$/;
/** The parts of /etc that loaders, compilers and interpreters need. None describes the host's users or network. */
const SETTINGS = /^(alternatives|ld\.so\.(cache|conf|conf\.d)|os-release|python3[.\d]*)$/;
/** System folders that stay visible even if they are the worker's HOME or working folder. */
const ESSENTIAL = /^\/(opt|usr(\/local)?(\/(s?bin|include|share|libexec|lib(32|64)?(\/[^/]+-linux-gnu)?))?)$/;

interface Layer {
  path: string;
  shown: boolean;
}

/** The part of the host's files that every sandbox sees, read-only and at the same paths. */
export class HostView {
  /** Sorted from outer to inner folders, so the last layer that holds a path decides whether it is shown. */
  readonly #layers: Layer[] = [];
  /** Arguments for bubblewrap. */
  readonly mounts: string[] = [];
  /** The private folders that an empty tmpfs hides. */
  readonly covers: string[] = [];

  /** The outermost paths at which `mounts` puts something. */
  readonly places: string[];

  /** Beside a container image, the view has none of the host's system folders. */
  constructor({ home, mounts = [] }: RunnerSettings, { hasSystem = true } = {}) {
    const missing = mounts.find((path) => !existsSync(path));
    if (missing) throw new InputError(`${missing} is to be shown in the sandbox, but does not exist.`);
    const system = hasSystem ? [...pathsIn("/", SYSTEM), ...pathsIn("/etc", SETTINGS)] : [];
    const extra = mounts.flatMap((path) => [resolve(path), realPath(path)]);
    const personal = [process.cwd(), process.env.HOME ?? "/"]
      .map(realPath)
      .filter((path) => !ESSENTIAL.test(path) && !extra.includes(path));
    const logins = process.env.DOCKER_CONFIG ? [realPath(process.env.DOCKER_CONFIG)] : [];
    const secret = [realPath(home), ...personal, ...logins].filter(existsSync);
    const shown = [...system, ...extra];
    // A folder that is reached through a link is shown twice, and so must be covered twice.
    const aliases = extra.flatMap((folder) => {
      const real = realPath(folder);
      return secret.filter((path) => isWithin(path, real)).map((path) => folder + path.slice(real.length));
    });
    const layers = [
      ...shown.map((path) => ({ path, shown: true })),
      ...[...secret, ...aliases].map((path) => ({ path, shown: false })),
    ];
    for (const layer of layers.sort((one, other) => one.path.length - other.path.length)) {
      if (this.#shows(layer.path) !== layer.shown) this.#add(layer, system.includes(layer.path));
    }
    this.places = outermost(this.#layers.map(({ path }) => path));
  }

  sees(path: string): boolean {
    return this.#shows(resolve(path)) && this.#shows(realPath(path));
  }

  /** What must be mounted to make these paths readable too, where they exist. */
  lacking(paths: string[]): string[] {
    const unseen = [...new Set(paths)].filter((path) => !this.sees(path) && existsSync(path));
    // If the path is a link that is already visible, only its target needs a mount.
    const places = unseen.map((path) => (this.#shows(path) ? realPath(path) : path));
    return outermost(places);
  }

  #shows(path: string): boolean {
    return this.#layers.findLast((layer) => isWithin(path, layer.path))?.shown ?? false;
  }

  #add(layer: Layer, isSystem: boolean): void {
    const { path, shown } = layer;
    this.#layers.push(layer);
    if (!shown) {
      this.mounts.push("--tmpfs", path);
      this.covers.push(path);
    } else if (isSystem && lstatSync(path).isSymbolicLink() && isWithin(realPath(path), "/usr")) {
      this.mounts.push("--symlink", readlinkSync(path), path);
    } else {
      this.mounts.push("--ro-bind-try", path, path);
    }
  }
}
