import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { InputError } from "@cubisect/model";
import type { Backend, Command } from "./backend.ts";
import type { RunnerSettings } from "./execution.ts";
import { HostView } from "./host-view.ts";
import { LoaderCache } from "./loader-cache.ts";
import { partPath } from "./native.ts";
import { findProgram } from "./paths.ts";
import { FIRST_INPUT, type Supervised, supervise } from "./supervisor.ts";

const NATIVE = "/run/cubisect";
/** The log is not in /tmp, which scripts often empty. The native parts use this same path by default. */
const CUDA_LOG = "/dev/cubisect-cuda-log";

const ISOLATION = [
  "--unshare-all",
  "--unshare-user",
  "--die-with-parent",
  "--new-session",
  "--cap-drop",
  "ALL",
];
/** Root can write to these without any capability, so they are mounted read-only. */
const KERNEL_SETTINGS = ["sys", "driver", "acpi", "scsi", "fs", "dynamic_debug"].map(
  (name) => `/proc/${name}`,
);

const [uid, gid] = [process.getuid?.(), process.getgid?.()];
/** Python, Julia and git look up their user. The host's files would reveal other users, so these replace them. */
const ACCOUNT = {
  "/etc/passwd": `cubisect:x:${uid}:${gid}::/tmp:/bin/sh\n`,
  "/etc/group": `cubisect:x:${gid}:\n`,
};
const LOOPBACK = { "/etc/hosts": "127.0.0.1 localhost\n::1 localhost\n" };

type CommandLine = [string, ...string[]];

/** The command line that isolates best here. Throws an `InputError` if none works. */
export async function findBubblewrap(): Promise<CommandLine> {
  const bwrap = findProgram("bwrap");
  if (!bwrap) {
    throw new InputError(
      "bubblewrap is missing, and reproducers only run inside it. Install it: apt install bubblewrap, " +
        "dnf install bubblewrap, or without root micromamba install -c conda-forge bubblewrap.",
    );
  }
  const trial = ["--ro-bind", "/", "/", "--proc", "/proc", bwrap, "--version"];
  let refusal: string | undefined;
  // Versions before 0.8, and some containers, cannot forbid nested namespaces.
  for (const options of [[...ISOLATION, "--disable-userns"], ISOLATION]) {
    refusal = await promisify(execFile)(bwrap, [...options, ...trial], { cwd: "/" }).then(
      () => undefined,
      (error) => String(error.stderr || error).trim(),
    );
    if (!refusal) return [bwrap, ...options];
  }
  throw new InputError(
    `bubblewrap cannot make a sandbox here (${refusal}). Allow user namespaces: sysctl ` +
      "user.max_user_namespaces=15000; on Ubuntu, an AppArmor profile for bwrap; in Docker, --security-opt " +
      "seccomp=unconfined, apparmor=unconfined and systempaths=unconfined. See docs/sandbox.md.",
  );
}

export class Sandbox implements Backend {
  readonly native = NATIVE;
  readonly #view: HostView;
  readonly #base: CommandLine;
  readonly #loaderCache = new LoaderCache(this);

  constructor(bubblewrap: CommandLine, native: string, settings: RunnerSettings) {
    this.#view = new HostView(settings);
    const guarded = uid === 0 ? KERNEL_SETTINGS.filter(existsSync) : [];
    this.#base = [
      ...bubblewrap,
      ...["--as-pid-1", "--hostname", "localhost", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
      ...guarded.flatMap((path) => ["--ro-bind", path, path]),
      ...this.#view.mounts,
      // Runtimes size their thread pools from this.
      ...["--ro-bind-try", "/sys/devices/system", "/sys/devices/system"],
      ...["--ro-bind", native, NATIVE],
    ];
  }

  sees(path: string): boolean {
    return this.#view.sees(path);
  }

  async run(command: Command, signal?: AbortSignal): Promise<Supervised> {
    const { mounts, devices, shown, network, logsCuda } = command;
    const cache = await this.#loaderCache.for(command, signal);
    const files = { ...ACCOUNT, ...(!network && LOOPBACK), ...(cache && { "/etc/ld.so.cache": cache }) };
    const supervisor: CommandLine = [
      ...this.#base,
      ...(network ? ["--share-net"] : []),
      ...this.#view.showing(shown),
      ...Object.keys(files).flatMap((path, index) => ["--ro-bind-data", String(FIRST_INPUT + index), path]),
      ...devices.flatMap((path) => ["--dev-bind-try", path, path]),
      ...mounts.flatMap(({ from, to, writable }) => [writable ? "--bind" : "--ro-bind", from, to]),
      // These become read-only last, since the mounts above create their mount points in them.
      ...[...this.#view.covers, "/"].flatMap((path) => ["--remount-ro", path]),
      ...["--chdir", "/", "--", partPath(NATIVE, "supervisor")],
    ];
    const diskPaths = mounts.filter(({ writable }) => writable).map(({ to }) => to);
    const memoryPaths = ["/tmp", "/dev"].filter((path) => !mounts.some(({ to }) => to === path));
    const cudaLog = logsCuda ? CUDA_LOG : undefined;
    const inputs = Object.values(files);
    return supervise({ ...command, supervisor, diskPaths, memoryPaths, cudaLog, inputs }, signal);
  }
}
