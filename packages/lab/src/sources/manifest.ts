import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Files, InputError } from "@cubisect/model";
import glob from "fast-glob";
import { parse } from "smol-toml";
import type * as z from "zod";
import type { Lookups } from "../cache/lookups.ts";
import { stampOfTree } from "../disk.ts";
import { INSIDE, type Layer } from "../layer.ts";
import type { Executor } from "../steps/step.ts";

const MAX_MANIFEST_BYTES = 2 ** 20;
const NOT_PACKAGES = "{test,tests,testing,docs,examples,benchmarks,perf,third_party,vendor}";

/** A file that is not there counts as an empty one. */
export function readToml<T>(text: string | undefined, name: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(text ? parse(text.replace(/^\uFEFF/, "")) : {});
  } catch (error) {
    const why = error instanceof Error && error.name !== "ZodError" && error.message.split("\n")[0];
    throw new InputError(
      `${name} cannot be read: ${why || "it lacks a field, or has one of the wrong type"}.`,
    );
  }
}

/** A reproducer's own file of this name, in any letter case. */
export function ownFile(files: Files, ...names: string[]): string | undefined {
  return Object.entries(files).find(([file]) => names.includes(file.toLowerCase()))?.[1];
}

/** The files of these names that describe the packages of a layer's checkout, by path. No link is followed. */
export async function manifestsIn({ inputs }: Layer, names: string[], executor: Executor): Promise<Files> {
  const checkout = inputs[INSIDE.checkout];
  if (!checkout) return {};
  return executor.inspect(checkout, names.join(), async (cwd) => {
    const patterns = names.map((name) => `**/${name}`);
    const options = { cwd, deep: 3, followSymbolicLinks: false, ignore: [`**/${NOT_PACKAGES}/**`] };
    const manifests: Files = {};
    for (const path of (await glob(patterns, options)).sort()) {
      const file = join(cwd, path);
      if ((await lstat(file)).size <= MAX_MANIFEST_BYTES) manifests[path] = await readFile(file, "utf8");
    }
    return manifests;
  });
}

/** Changes with a registry or index in a folder. Such a one is often rewritten in place, versions and all. */
export function stampOfIndex(folder: string, lookups: Lookups): Promise<string> {
  return lookups.remember(`the state of ${folder}`, async () => stampOfTree(folder));
}
