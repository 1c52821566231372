import { succeeded } from "@cubisect/model";
import type { Backend, Command } from "./backend.ts";
import { DEFAULT_PATH } from "./image-root.ts";
import { isWithin } from "./paths.ts";

const LIST = '/sbin/ldconfig -X -C /tmp/cache "$@" && base64 /tmp/cache';
const LIMITS = { seconds: 60, memoryBytes: 2 ** 30, processes: 16, outputBytes: 2 ** 25, diskBytes: 2 ** 25 };

/**
 * An /etc/ld.so.cache that lists a command's libraries too. Without it, a script that sets LD_LIBRARY_PATH would
 * lose the driver or the tripwire, and its CUDA program would do nothing and exit 0.
 */
export class LoaderCache {
  readonly #made = new Map<string, Promise<Buffer | undefined>>();

  constructor(private readonly backend: Backend) {}

  /** Returns undefined if the system's own cache will do, or if the machine or the image has no ldconfig. */
  async for({ libraries, shown, mounts: all }: Command): Promise<Buffer | undefined> {
    if (libraries.length === 0) return undefined;
    const mounts = all.filter(({ to }) => to === "/" || libraries.some((folder) => isWithin(to, folder)));
    const key = JSON.stringify([libraries, mounts]);
    if (!this.#made.has(key)) {
      const command = {
        argv: ["sh", "-c", LIST, "sh", ...libraries],
        cwd: "/",
        env: { PATH: DEFAULT_PATH },
        limits: LIMITS,
      };
      const access = { shown, mounts, devices: [], libraries: [], logsCuda: false };
      // A job's first trials all wait for this, so none of them may cancel it.
      const made = this.backend
        .run({ ...command, ...access })
        .then(({ ending, stdout }) => (succeeded(ending) ? Buffer.from(stdout, "base64") : undefined));
      this.#made.set(key, made);
      made.catch(() => this.#made.delete(key));
    }
    return this.#made.get(key);
  }
}
