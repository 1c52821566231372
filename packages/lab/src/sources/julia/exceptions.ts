import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Files } from "@cubisect/model";
import type { Registry } from "./registry.ts";

/**
 * The files of a registry that Pkg must be shown changed, by path. It never adds a yanked release, though the
 * user may name one, nor a dependency outside a package's bounds, though that is how one is put to the test.
 */
export async function exceptionsIn(registry: Registry, names: string[], forced: string[]): Promise<Files> {
  const changed: Files = {};
  for (const path of names.flatMap((name) => registry.pathOf(name) ?? [])) {
    for (const [file, keys] of [
      [`${path}/Versions.toml`, ["yanked"]],
      [`${path}/Compat.toml`, forced],
    ] as const) {
      const lines = (await readFile(join(registry.folder, file), "utf8").catch(() => "")).split("\n");
      const kept = lines.filter((line) => !keys.some((key) => line.split("=")[0]?.trim() === key));
      if (kept.length < lines.length) changed[file] = kept.join("\n");
    }
  }
  return changed;
}
