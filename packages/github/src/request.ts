import { hasAxis, inspectThread, requestFrom } from "@cubisect/intake";
import type { JobRequest } from "@cubisect/model";
import type { Config } from "./config.ts";
import { fetchLinks } from "./links.ts";
import { takeNamedFiles } from "./named-files.ts";
import type { Thread } from "./thread.ts";

type Options = Record<string, unknown>;

/** Builds the job that a thread describes, with notes on how the thread was read. */
export async function requestOf(
  thread: Thread,
  options: Options,
  { home, defaults }: Config,
): Promise<{ request: JobRequest; notes: string[] }> {
  const { posts: whole, edited } = await thread.posts();
  const { fetched, notes: unfetched } = await fetchLinks(thread, whole);
  const { posts, ...attached } = takeNamedFiles(
    whole,
    options,
    fetched.flatMap(({ uploads }) => uploads),
  );
  const commits = options.commits ?? (await commitsOf(thread, options));
  // Where the build is all that is judged, the repository's own says what to run.
  const build = options.buildOnly ? defaults.build : undefined;
  const given = commits
    ? { repo: thread.botCommand.repository.cloneUrl, build, ...options, commits }
    : options;
  const inspection = await inspectThread(posts, home, given, {
    repo: thread.botCommand.repository.cloneUrl,
    fetched,
  });
  const unread = [
    ...(edited > 0 ? [`Comments that were edited after the command were not read (${edited}).`] : []),
    ...unfetched,
  ];
  try {
    return {
      request: requestFrom(inspection, { ...given, ...attached }, defaults),
      notes: [...unread, ...inspection.notes],
    };
  } catch (error) {
    if (error instanceof Error) error.message = [error.message, ...unread].join(" ");
    throw error;
  }
}

/** For a pull request, the range from base to head; or only its head, for a run or where another option varies. */
async function commitsOf(thread: Thread, options: Options): Promise<string | undefined> {
  if (!thread.botCommand.issue.isPullRequest) return undefined;
  const { base, head } = await thread.commits();
  return options.kind === "run" || hasAxis(options) ? head : `${base}..${head}`;
}
