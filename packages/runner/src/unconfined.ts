import { mkdir, mkdtemp, rm, rmdir, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { InputError } from "@cubisect/model";
import type { Backend, Command } from "./backend.ts";
import type { Mount } from "./execution.ts";
import { rootAmong } from "./image-root.ts";
import { partPath } from "./native.ts";
import { isWithin } from "./paths.ts";
import { notStarted, type Supervised, supervise } from "./supervisor.ts";

/**
 * Runs under the supervisor's limits alone. Nothing can be mounted, so each mount's target is replaced by
 * its source in the command, and the other way round in its output.
 */
export class Unconfined implements Backend {
  constructor(readonly native: string) {}

  sees(): boolean {
    return true;
  }

  async run(command: Command, signal?: AbortSignal): Promise<Supervised> {
    const { mounts } = command;
    if (rootAmong(mounts)) throw new InputError("Only the sandbox can run a container image. Turn it on.");
    if (command.proxy)
      throw new InputError("Only the sandbox can keep to CUBISECT_HOSTS. Turn it on, or unset that.");
    const moved = mounts.filter(({ from, to }) => from !== to);
    const toHost = rewriting(new Map(moved.map(({ from, to }) => [to, from])));
    const fromHost = rewriting(new Map(moved.map(({ from, to }) => [from, to])));
    const scratch = await mkdtemp(join(tmpdir(), "cubisect-"));
    const links: string[] = [];
    try {
      for (const inner of moved) {
        const outer = mounts.findLast((other) => other !== inner && isWithin(inner.to, other.to));
        if (!outer) continue;
        const link = await linkInto(outer, inner);
        // A program would find the outer folder's own file, and the trial would test the wrong thing.
        if (!link) return notStarted(`Only the sandbox can lay ${inner.to} over another folder. Turn it on.`);
        links.push(link);
      }
      const cudaLog = command.logsCuda ? join(scratch, ".cuda-log") : undefined;
      const env = Object.entries(command.env).map(([name, value]) => [
        name,
        value === "/tmp" ? scratch : toHost(value),
      ]);
      const ran = await supervise(
        {
          supervisor: [partPath(this.native, "supervisor")],
          argv: command.argv.map(toHost),
          cwd: command.cwd === "/tmp" ? scratch : toHost(command.cwd),
          env: { ...Object.fromEntries(env), ...(cudaLog && { CUBISECT_CUDA_LOG: cudaLog }) },
          stdin: command.stdin && toHost(command.stdin),
          attached: command.attached,
          limits: command.limits,
          gpuTurn: command.gpuTurn,
          traps: command.traps?.map(toHost),
          diskPaths: [scratch, ...mounts.filter(({ writable }) => writable).map(({ from }) => from)],
          memoryPaths: [],
          cudaLog,
        },
        signal,
      );
      return {
        ...ran,
        stdout: fromHost(ran.stdout),
        // Latin-1 maps every byte to itself.
        stdoutBytes: Buffer.from(fromHost(ran.stdoutBytes.toString("latin1")), "latin1"),
        stderr: fromHost(ran.stderr),
        openedTrap: ran.openedTrap && fromHost(ran.openedTrap),
      };
    } finally {
      await Promise.all([scratch, ...links].map((path) => rm(path, { recursive: true, force: true })));
    }
  }
}

/** Replaces a nested mount by a symbolic link. Returns undefined if that would change a cache or hide a file. */
async function linkInto(outer: Mount, inner: Mount): Promise<string | undefined> {
  const place = join(outer.from, relative(outer.to, inner.to));
  if (!outer.writable) return undefined;
  try {
    await mkdir(place, { recursive: true });
    await rmdir(place);
  } catch {
    return undefined;
  }
  await symlink(inner.from, place);
  return place;
}

/** Replaces paths where they start a word or follow an option such as `-I`, never inside another path. */
function rewriting(paths: Map<string, string>): (text: string) => string {
  if (paths.size === 0) return (text) => text;
  const choices = [...paths.keys()]
    .sort((one, other) => other.length - one.length)
    .map((path) => path.replace(/[^\w/]/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\w./-])(-[A-Za-z]+)?(${choices.join("|")})(?![\\w.-])`, "g");
  return (text) => text.replace(pattern, (_, option = "", path) => option + paths.get(path));
}
