import { availableParallelism, homedir, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { InputError, parseHosts } from "@cubisect/model";
import bytes from "bytes";
import type { RepositoryRelay } from "./git/relay.ts";

export interface Settings {
  home: string;
  /** How many installs and builds may run at once. */
  cores: number;
  cacheBytes: number;
  /** For each install, build or run. */
  caps: { memoryBytes: number; processes: number; outputBytes: number; diskBytes: number };
  /** Host folders that reproducers may read, besides the system's. */
  mounts: string[];
  sandbox: boolean;
  syscallFilter: boolean;
  /** The only hosts that installs and `--setup` may reach. Absent: any. */
  hosts?: string[];
  /** Whether a repository or submodule may be cloned. Absent: any may. */
  repos?: (repo: string) => boolean;
  /** If set, every repository comes from there. */
  relay?: RepositoryRelay;
}

export function settingsFrom(env: NodeJS.ProcessEnv): Settings {
  const read = (name: string, fallback: number, parse: (text: string) => number | null, example: string) => {
    const text = env[name];
    const value = text ? parse(text) : fallback;
    if (value && Number.isInteger(value) && value > 0) return value;
    throw new InputError(`${name} is "${text}". Set it to a value such as ${example}.`);
  };
  const count = (name: string, fallback: number) => read(name, fallback, Number, "8");
  const size = (name: string, fallback: number) =>
    read(name, fallback, (text) => (/^[\d.]+ ?[kmgt]?b$/i.test(text) ? bytes.parse(text) : null), "20GB");

  return {
    home: resolve(
      env.CUBISECT_HOME || join(env.XDG_DATA_HOME || join(homedir(), ".local/share"), "cubisect"),
    ),
    cores: count("CUBISECT_CORES", availableParallelism()),
    cacheBytes: size("CUBISECT_CACHE_SIZE", 50 * 2 ** 30),
    caps: {
      memoryBytes: size("CUBISECT_MAX_MEMORY", Math.floor(totalmem() * 0.4)),
      processes: count("CUBISECT_MAX_PROCESSES", 1024),
      outputBytes: size("CUBISECT_MAX_OUTPUT", 16 * 2 ** 20),
      diskBytes: size("CUBISECT_MAX_DISK", 32 * 2 ** 30),
    },
    mounts: env.CUBISECT_MOUNTS?.match(/[^:]+/g)?.map((folder) => resolve(folder)) ?? [],
    sandbox: env.CUBISECT_SANDBOX !== "off",
    syscallFilter: env.CUBISECT_SYSCALL_FILTER !== "off",
    hosts: parseHosts(env.CUBISECT_HOSTS),
  };
}
