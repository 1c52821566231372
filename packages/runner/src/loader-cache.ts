import { succeeded } from "@cubisect/model";
import type { Backend, Command } from "./backend.ts";

const LIST = '/sbin/ldconfig -X -C /tmp/cache "$@" && base64 /tmp/cache';
const LIMITS = { seconds: 60, memoryBytes: 2 ** 30, processes: 16, outputBytes: 2 ** 25, diskBytes: 2 ** 25 };

/**
 * An /etc/ld.so.cache that lists a command's libraries too. Without it, a script that sets LD_LIBRARY_PATH would
 * lose the driver or the tripwire, and its CUDA program would do nothing and exit 0.
 */
export class LoaderCache {
  readonly #made = new Map<string, Buffer | undefined>();

  constructor(private readonly backend: Backend) {}

  /** Returns undefined if the host's own cache will do, or if the machine has no ldconfig. */
  async for({ libraries, shown }: Command, signal?: AbortSignal): Promise<Buffer | undefined> {
    const key = libraries.join(":");
    if (key && !this.#made.has(key)) {
      const command = { argv: ["sh", "-c", LIST, "sh", ...libraries], cwd: "/", env: {}, limits: LIMITS };
      const access = { shown, mounts: [], devices: [], libraries: [], logsCuda: false };
      const { ending, stdout } = await this.backend.run({ ...command, ...access }, signal);
      this.#made.set(key, succeeded(ending) ? Buffer.from(stdout, "base64") : undefined);
    }
    return this.#made.get(key);
  }
}
