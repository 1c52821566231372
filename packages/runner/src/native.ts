import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { chmod, mkdir, mkdtemp, open, rename, rm } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { InputError } from "@cubisect/model";
import { findProgram } from "./paths.ts";

const run = promisify(execFile);
const SOURCES = fileURLToPath(new URL("../native/", import.meta.url));

// The tests build with warnings as errors. Here, a newer compiler's new warning must not stop a user.
const FLAGS = ["-std=c++20", "-O1", "-pthread", "-s", "-Wl,--gc-sections"];
// These libraries are loaded into users' programs, and must not export symbols that could clash with theirs.
const LIBRARY = ["-shared", "-fPIC", "-fvisibility=hidden", "-Wl,--exclude-libs,ALL", "-Wl,-z,nodelete"];
// Linked without libc itself, a library asks for no version of its symbols, and loads in an image with an older one.
const ANY_GLIBC = [
  ...[join(SOURCES, "posix/newer-libc.cpp"), "-nodefaultlibs", "-l:libstdc++.a", "-lgcc_eh", "-lgcc"],
  ...["-l:libc_nonshared.a", "-Wl,--no-as-needed", "-l:libdl.so.2", "-l:libpthread.so.0"],
];

/** Each part is one translation unit, which keeps the first build short. */
const PARTS = {
  supervisor: { file: "supervisor", flags: [] },
  tripwire: { file: "tripwire/libcuda.so.1", flags: LIBRARY },
  probe: { file: "probe.so", flags: LIBRARY },
  keeper: { file: "keeper", flags: [] },
};
export type Part = keyof typeof PARTS;

export function partPath(folder: string, part: Part): string {
  return join(folder, PARTS[part].file);
}

const NO_COMPILER =
  "g++ is missing, and is needed once to build the runner. Install version 10 or later (apt install g++, " +
  "dnf install gcc-c++), or copy CUBISECT_HOME from a machine where this cubisect has run.";

/** Where this version's native parts are, or will be once built. */
function nativeFolder(home: string): string {
  const digest = createHash("sha256").update(JSON.stringify([process.arch, FLAGS, PARTS]));
  for (const name of readdirSync(SOURCES, { recursive: true, encoding: "utf8" }).sort()) {
    if (/\.[ch]pp$/.test(name)) digest.update(`${name}\0`).update(readFileSync(join(SOURCES, name)));
  }
  return resolve(home, "runner", digest.digest("hex").slice(0, 16));
}

/** Builds every part, GPU or not, since the home folder may move to a node that has no compiler. */
export async function buildNative(home: string): Promise<string> {
  const folder = nativeFolder(home);
  if (existsSync(folder)) return folder;
  const compiler = findProgram("g++");
  if (!compiler) throw new InputError(NO_COMPILER);

  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}.draft-`);
  try {
    const builds = await Promise.allSettled(
      Object.entries(PARTS).map(([part, { file, flags }]) =>
        compile(compiler, part, flags, join(draft, file)),
      ),
    );
    for (const build of builds) if (build.status === "rejected") throw build.reason;
    await chmod(draft, 0o755);
    // Of several processes that build at once, the first to finish wins.
    await rename(draft, folder).catch((error) => (existsSync(folder) ? undefined : Promise.reject(error)));
    return folder;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

async function compile(compiler: string, part: string, flags: string[], output: string): Promise<void> {
  await mkdir(dirname(output), { recursive: true });
  const source = join(SOURCES, part, "main.cpp");
  try {
    await run(compiler, [
      ...FLAGS,
      ...flags,
      source,
      "-o",
      output,
      ...(await linking(compiler, part, flags)),
    ]);
  } catch (error) {
    throw new InputError(`${compiler} could not build the runner, which needs g++ 10 or later. ${error}`);
  }
  const file = await open(output);
  await file.sync().finally(() => file.close());
}

/** Flags that link statically as far as possible. Some distributions package the static libraries separately. */
async function linking(compiler: string, part: string, flags: string[]): Promise<string[]> {
  const has = async (name: string) => isAbsolute((await run(compiler, [`-print-file-name=${name}`])).stdout);
  if (!(await has("libstdc++.a"))) return ["-ldl"];
  if (part === "supervisor" && (await has("libc.a"))) return ["-static"];
  if (flags.includes("-shared") && (await has("libc_nonshared.a"))) return ANY_GLIBC;
  return ["-static-libstdc++", "-static-libgcc", "-ldl"];
}
