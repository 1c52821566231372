import { basename } from "node:path";
import { createInterface } from "node:readline";
import type { Axis, Footprint } from "@cubisect/model";
import { MARKS_HEADER_FOLDER } from "./header-folders.ts";
import type { Mirror } from "./mirror.ts";
import { startGit } from "./plumbing.ts";

/** How a commit differs from one parent. */
export interface Edge {
  commit: number;
  parent: number;
  changed: string[];
  /** The base names of the files that came or went. */
  appeared: string[];
  /** It changes what any path may mean, or too much to keep track of. */
  sweeping: boolean;
}

const MAX_FILES = 2000;

export async function edgesOf(mirror: Mirror, { candidates, oldEnd = 0 }: Axis): Promise<Edge[]> {
  const edges = candidates.flatMap((candidate, commit) => {
    const { parents = commit > 0 ? [commit - 1] : [] } = candidate;
    // The search never groups such a commit with a parent, and it may have hundreds.
    if (commit <= oldEnd && parents.length > 1) return [];
    return parents.map((parent): Edge => ({ commit, parent, changed: [], appeared: [], sweeping: false }));
  });
  const input = edges
    .map(({ commit, parent }) => `${candidates[commit]?.id} ${candidates[parent]?.id}\n`)
    .join("");
  const argv = ["diff-tree", "--stdin", "--always", "-t", "--no-renames", "--ignore-submodules=none"];
  const { stdout, finished } = startGit(mirror.gitDir, argv, { input });

  // A path recurs in thousands of commits, and is kept once.
  const paths = new Map<string, string>();
  let position = -1;
  for await (const line of createInterface({ input: stdout })) {
    if (!line.startsWith(":")) position++;
    const edge = edges[position];
    if (!line.startsWith(":") || !edge || edge.sweeping) continue;
    const [entry = "", spelled = ""] = line.split("\t");
    if (/[: ]040000 /.test(entry)) {
      edge.sweeping = /[AD]$/.test(entry) && MARKS_HEADER_FOLDER.test(spelled);
      continue;
    }
    const path = paths.get(spelled) ?? spelled;
    paths.set(path, path);
    edge.changed.push(path);
    if (/ [AD]$/.test(entry)) edge.appeared.push(basename(path, ".gch"));
    const isLink = /[: ]1[26]0000 /.test(entry);
    if (
      isLink ||
      path.startsWith('"') ||
      /\.git(attributes|modules)$/.test(path) ||
      edge.changed.length > MAX_FILES
    ) {
      Object.assign(edge, { sweeping: true, changed: [], appeared: [] });
    }
  }
  const error = await finished;
  if (error) throw error;
  return edges;
}

/** For each commit, a parent from which it differs only outside the footprint, or else itself. */
export function alikeParents(commits: number, edges: Edge[], footprint: Footprint): number[] {
  const files = new Set(footprint.files);
  const names = new Set(footprint.names);
  const alike = Array.from({ length: commits }, (_, position) => position);
  for (const { commit, parent, changed, appeared, sweeping } of edges) {
    const matters =
      sweeping || changed.some((path) => files.has(path)) || appeared.some((name) => names.has(name));
    if (!matters && alike[commit] === commit) alike[commit] = parent;
  }
  return alike;
}
