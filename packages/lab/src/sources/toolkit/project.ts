import type { JobRequest, Plan } from "@cubisect/model";
import type { Mirror } from "../../git/mirror.ts";
import { git, orElse } from "../../git/plumbing.ts";
import { isToolkitFolder } from "./installed.ts";
import { MAY_USE_LIBRARY, packagesUsedIn } from "./libraries.ts";

/** Of a longer range, only this many commits have their changes read, besides all that its ends hold. */
const MAX_READ = 1000;
const NOT_CODE = ["md", "rst", "html", "json", "ipynb", "svg", "yml", "yaml"].map(
  (extension) => `:(exclude)*.${extension}`,
);

/** The commands of a job that may start the project's own build. */
function commandsOf(request: JobRequest): string[] {
  const options: Record<string, unknown> = request;
  const given = ["setup", "build", "run", "test"].flatMap((name) => options[name] ?? []).map(String);
  const scripts = Object.entries(request.files).filter(
    ([name, text]) => /\.(ba)?sh$|^[^.]+$/.test(name) && /\b(c?make|ninja|meson)\b/.test(text),
  );
  return [...given, ...scripts.map(([, text]) => text)];
}

/**
 * The packages of the toolkit's libraries that a project uses at any of these commits, so that all are built alike.
 * Gives nothing if the job does not build the project, or has no use for more than the machine's own toolkit.
 */
export async function projectLibraries(
  request: JobRequest,
  { toolkit }: Plan["pins"],
  mirror: Mirror,
  commits: string[],
): Promise<string[] | undefined> {
  const commands = commandsOf(request).join("\n");
  const isMeant =
    request.toolkit || (toolkit && (!isToolkitFolder(toolkit) || /cuda|cublas|nvcc/i.test(commands)));
  if (!commands || !isMeant) return undefined;

  const ends = [...new Set([...commits.slice(0, 1), ...commits.slice(-1)])];
  const stride = Math.ceil(commits.length / MAX_READ);
  const input = commits
    .slice(1)
    .filter((_, at) => at % stride === 0)
    .map((commit) => `${commit}\n`)
    .join("");
  const [held, changed] = await Promise.all([
    git(mirror.gitDir, ["grep", "-hIiE", MAY_USE_LIBRARY, ...ends, "--", ...NOT_CODE]).catch(orElse("")),
    git(
      mirror.gitDir,
      [
        "diff-tree",
        "--stdin",
        "-p",
        "-U0",
        "--no-renames",
        "--regexp-ignore-case",
        `-G${MAY_USE_LIBRARY}`,
        "--",
        ...NOT_CODE,
      ],
      {
        input,
      },
    ).catch(orElse("")),
  ]);
  const lines = [commands, held, ...(changed.match(/(?<=^[-+]).*/gm) ?? [])];
  return packagesUsedIn(lines.join("\n"), /static/i.test(commands));
}
