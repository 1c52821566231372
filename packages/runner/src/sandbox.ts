import { readFileSync } from "node:fs";
import { InputError } from "@cubisect/model";
import type { Backend, Command } from "./backend.ts";
import type { Bubblewrap } from "./bubblewrap.ts";
import type { RunnerSettings } from "./execution.ts";
import { HostView } from "./host-view.ts";
import { imageMounts, mountPointFor, rootAmong } from "./image-root.ts";
import { LoaderCache } from "./loader-cache.ts";
import { partPath } from "./native.ts";
import { FIRST_INPUT, type Supervised, supervise } from "./supervisor.ts";

const NATIVE = "/run/cubisect";
/** The log is not in /tmp, which scripts often empty. The native parts use this same path by default. */
const CUDA_LOG = "/dev/cubisect-cuda-log";

const [uid, gid] = [process.getuid?.(), process.getgid?.()];
/** Python, Julia and git look up their user. The host's files would reveal other users, so these replace them. */
const ACCOUNT = {
  "/etc/passwd": `cubisect:x:${uid}:${gid}::/tmp:/bin/sh\n`,
  "/etc/group": `cubisect:x:${gid}:\n`,
};
const LOOPBACK = { "/etc/hosts": "127.0.0.1 localhost\n::1 localhost\n" };

const NEEDS_STATIC_SUPERVISOR =
  "A container image needs a runner that is linked statically. Install the static C and C++ libraries " +
  "(dnf install glibc-static libstdc++-static), and remove the folder runner in CUBISECT_HOME.";

export class Sandbox implements Backend {
  readonly native = NATIVE;
  readonly #view: HostView;
  readonly #viewBesideImage: HostView;
  readonly #loaderCache = new LoaderCache(this);
  #isStatic: boolean | undefined;

  constructor(
    private readonly bubblewrap: Bubblewrap,
    private readonly nativeOnHost: string,
    private readonly settings: RunnerSettings,
  ) {
    this.#view = new HostView(settings);
    this.#viewBesideImage = new HostView(settings, { hasSystem: false });
  }

  sees(path: string): boolean {
    return this.#view.sees(path);
  }

  async run(command: Command, signal?: AbortSignal): Promise<Supervised> {
    const { devices, network, logsCuda } = command;
    const root = rootAmong(command.mounts);
    if (root) this.#requireStaticSupervisor();
    const view = root ? this.#viewBesideImage : this.#view;
    const mounts = command.mounts.filter(({ to }) => to !== "/");
    const shown = view.lacking(command.shown);
    const cache = await this.#loaderCache.for(command);
    const files = { ...ACCOUNT, ...(!network && LOOPBACK), ...(cache && { "/etc/ld.so.cache": cache }) };
    const mountPoints = () => [
      ...[...view.places, ...shown].map((path) => mountPointFor({ from: path, to: path })),
      ...Object.keys(files).map((path) => ({ path, isFolder: false })),
      ...mounts.map(mountPointFor),
    ];
    const supervisor: [string, ...string[]] = [
      this.bubblewrap.program,
      ...this.bubblewrap.options.filter((option) => !(network && option === "--unshare-net")),
      ...["--hostname", "localhost", "--dev", "/dev", "--tmpfs", "/tmp"],
      ...(root ? imageMounts(root, mountPoints()) : []),
      ...view.mounts,
      // Runtimes size their thread pools from this.
      ...["--ro-bind-try", "/sys/devices/system", "/sys/devices/system"],
      ...["--ro-bind", this.nativeOnHost, NATIVE],
      ...shown.flatMap((path) => ["--ro-bind", path, path]),
      ...Object.keys(files).flatMap((path, index) => ["--ro-bind-data", String(FIRST_INPUT + index), path]),
      ...devices.flatMap((path) => ["--dev-bind-try", path, path]),
      ...mounts.flatMap(({ from, to, writable }) => [writable ? "--bind" : "--ro-bind", from, to]),
      // These become read-only last, since the mounts above create their mount points in them.
      ...[...view.covers, "/"].flatMap((path) => ["--remount-ro", path]),
      ...["--chdir", "/", "--", partPath(NATIVE, "supervisor")],
    ];
    const diskPaths = mounts.filter(({ writable }) => writable).map(({ to }) => to);
    const memoryPaths = ["/tmp", "/dev"].filter((path) => !mounts.some(({ to }) => to === path));
    const cudaLog = logsCuda ? CUDA_LOG : undefined;
    const inputs = Object.values(files);
    const filtered = this.settings.syscallFilter !== false;
    return supervise({ ...command, filtered, supervisor, diskPaths, memoryPaths, cudaLog, inputs }, signal);
  }

  /** Otherwise the image's own loader and libc would run as part of the supervisor. */
  #requireStaticSupervisor(): void {
    this.#isStatic ??= !namesLoader(readFileSync(partPath(this.nativeOnHost, "supervisor")));
    if (!this.#isStatic) throw new InputError(NEEDS_STATIC_SUPERVISOR);
  }
}

/** A program that is linked dynamically has its loader's path right after its headers. */
function namesLoader(program: Buffer): boolean {
  return program.subarray(0, 4096).includes("/ld-");
}
