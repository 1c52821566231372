import { basename, dirname, join } from "node:path";
import glob from "fast-glob";
import { readLeftFile } from "../disk.ts";

const MOST = { depth: 3, files: 64, bytes: 16 * 2 ** 20 };

/** Notes the files that match a pattern. The function that it gives reads those that have been written since. */
export async function watchFiles(folders: string[], pattern: string): Promise<() => Promise<string[]>> {
  const list = async () => new Map((await Promise.all(folders.map((one) => stampsIn(one, pattern)))).flat());
  const before = await list();
  return async () => {
    const written = [...(await list())].filter(([path, stamp]) => before.get(path) !== stamp);
    const paths = written.map(([path]) => path).sort();
    const files = await Promise.all(
      paths.slice(0, MOST.files).map((path) => readLeftFile(dirname(path), basename(path), MOST.bytes)),
    );
    return files.flatMap((file) => file?.toString() ?? []);
  };
}

async function stampsIn(folder: string, pattern: string): Promise<[path: string, stamp: string][]> {
  const entries = await glob(pattern, {
    cwd: folder,
    deep: MOST.depth,
    caseSensitiveMatch: false,
    followSymbolicLinks: false,
    suppressErrors: true,
    stats: true,
  });
  return entries.map(({ path, stats }) => [join(folder, path), `${stats?.ctimeMs} ${stats?.size}`]);
}
