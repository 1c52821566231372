// Reads what CMake's file API says of a build folder.
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { entriesOf, readLeftFile, safeJoin } from "../disk.ts";

export const QUERY = ".cmake/api/v1/query/codemodel-v2";
const REPLIES = ".cmake/api/v1/reply";
const MAX_BYTES = 16 * 2 ** 20;

const paths = z.array(z.object({ path: z.string() })).default([]);
const Reply = z.object({
  name: z.string(),
  type: z.string(),
  paths: z.object({ source: z.string() }),
  artifacts: paths,
  sources: paths,
  compileGroups: z
    .array(z.object({ defines: z.array(z.object({ define: z.string() })).default([]) }))
    .default([]),
});

export interface Target {
  name: string;
  type: string;
  /** The files that it makes, within the build folder. */
  artifacts: string[];
  /** The folder of its CMakeLists.txt, and its sources, within the tree. */
  folder: string;
  sources: string[];
  defines: string[];
}

export async function readTargets(
  tree: string,
  sourceFolder: string,
  buildFolder: string,
): Promise<Target[]> {
  const folder = join(buildFolder, REPLIES);
  const names = entriesOf(join(tree, folder)).filter(({ name }) => name.startsWith("target-"));
  const targets: Target[] = [];
  for (const { name } of names) {
    const { data } = Reply.safeParse(
      await readInTree(tree, join(folder, name))
        .then(JSON.parse)
        .catch(() => null),
    );
    if (!data) continue;
    targets.push({
      name: data.name,
      type: data.type,
      artifacts: data.artifacts.map(({ path }) => path),
      folder: join(sourceFolder, data.paths.source),
      sources: data.sources.map(({ path }) => join(sourceFolder, path)),
      defines: data.compileGroups.flatMap(({ defines }) => defines.map(({ define }) => define)),
    });
  }
  return targets;
}

/** Empty for a file that is not there, or that a link leads to. */
export async function readInTree(tree: string, path: string): Promise<string> {
  const file = safeJoin(tree, path);
  return String((file && (await readLeftFile(dirname(file), basename(file), MAX_BYTES))) ?? "");
}

/** The targets whose files a text names. */
export function targetsNamedIn(text: string, targets: Target[]): Target[] {
  const isNamed = (path: string) =>
    text.includes(path) && new RegExp(`(^|[\\s"=/])${escaped(path)}($|[\\s":;])`, "m").test(text);
  return targets.filter(({ artifacts }) =>
    artifacts.some((path) => isNamed(path) || isNamed(basename(path))),
  );
}

/** The text as a pattern that matches only itself, for JavaScript and CMake alike. */
export function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
