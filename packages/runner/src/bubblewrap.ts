import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { InputError } from "@cubisect/model";
import { findProgram, outermost } from "./paths.ts";

/** How bubblewrap isolates a command on this machine. */
export interface Bubblewrap {
  program: string;
  /** The namespaces, and /proc. */
  options: string[];
  /** What is lost, where the machine does not allow the full isolation. */
  caveat?: string;
}

const ALWAYS = [
  ...["--unshare-ipc", "--unshare-net", "--unshare-uts", "--unshare-cgroup-try"],
  ...["--new-session", "--cap-drop", "ALL"],
];
const OWN_PROCESSES = ["--unshare-pid", "--as-pid-1", "--die-with-parent", "--proc", "/proc"];
/** Root can write to these without any capability, so they are mounted read-only. */
const KERNEL_SETTINGS = [
  "sys",
  "driver",
  "acpi",
  "scsi",
  "fs",
  "dynamic_debug",
  "sysrq-trigger",
  "irq",
  "bus",
];

const NO_USER_NAMESPACE =
  "/proc is partly masked, as in a GPU container, so commands get no user namespace of their own, and can make one.";
const SHARED_PROCESSES =
  "/proc is partly masked, as in a GPU container, so commands share this machine's process ids. They can read the " +
  "command lines of its processes and, without Landlock on Linux 6.12 or later, signal those of this user.";

/** The ways to isolate, best first. */
function isolations(): Omit<Bubblewrap, "program">[] {
  const isRoot = process.getuid?.() === 0;
  const masks = procMasks();
  const isGuarded = isRoot || masks.length > 0;
  const settings = isGuarded ? KERNEL_SETTINGS.map((name) => `/proc/${name}`).filter(existsSync) : [];
  const readOnly = (paths: string[]) => outermost(paths).flatMap((path) => ["--ro-bind", path, path]);
  // Versions before 0.8, and some containers, cannot forbid nested namespaces.
  const inUserNamespace = (options: string[], caveat?: string) =>
    [["--disable-userns"], []].map((nesting) => ({
      options: [...ALWAYS, "--unshare-user", ...nesting, ...options, ...readOnly(settings)],
      caveat,
    }));
  const full = inUserNamespace(OWN_PROCESSES);
  if (masks.length === 0) return full;

  // In a user namespace, the kernel refuses a fresh /proc, which would show what the masks hide. A privileged
  // root needs no such namespace, and puts the masks back.
  const privileged = {
    options: [...ALWAYS, ...OWN_PROCESSES, ...readOnly([...settings, ...masks])],
    caveat: NO_USER_NAMESPACE,
  };
  // The driver writes to /proc/self/task/TID, so /proc must be writable, and must have the command's own ids.
  // The supervisor must outlive a killed worker, since no namespace ends the command along with it.
  const shared = inUserNamespace(["--bind", "/proc", "/proc"], SHARED_PROCESSES);
  return [...full, ...(isRoot ? [privileged] : []), ...shared];
}

/** What is mounted over parts of /proc. Most machines have binfmt_misc there, which hides nothing. */
function procMasks(): string[] {
  const points = readFileSync("/proc/self/mountinfo", "utf8").match(/(?<=^(\S+ ){4})\/proc\/\S+/gm) ?? [];
  return points.filter((path) => path !== "/proc/sys/fs/binfmt_misc");
}

/** Finds the best isolation that works here. Throws an `InputError` if none does. */
export async function findBubblewrap(): Promise<Bubblewrap> {
  const program = findProgram("bwrap");
  if (!program) {
    throw new InputError(
      "bubblewrap is missing, and reproducers only run inside it. Install it: apt install bubblewrap, " +
        "dnf install bubblewrap, or without root micromamba install -c conda-forge bubblewrap.",
    );
  }
  let refusal: string | undefined;
  for (const isolation of isolations()) {
    const trial = ["--ro-bind", "/", "/", ...isolation.options, program, "--version"];
    refusal = await promisify(execFile)(program, trial, { cwd: "/" }).then(
      () => undefined,
      (error) => String(error.stderr || error).trim(),
    );
    if (!refusal) return { program, ...isolation };
  }
  throw new InputError(
    `bubblewrap cannot make a sandbox here (${refusal}). Allow user namespaces: sysctl ` +
      "user.max_user_namespaces=15000; on Ubuntu, an AppArmor profile for bwrap; in Docker, --security-opt " +
      "seccomp=unconfined and apparmor=unconfined. See docs/sandbox.md.",
  );
}
