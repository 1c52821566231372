import { hasEnded } from "@cubisect/model";
import {
  type BotCommandRow,
  closeBotCommand,
  countOpenBotCommands,
  digestOf,
  readJob,
  type Store,
  updateBotCommand,
} from "@cubisect/store";
import type { Thread } from "./thread.ts";
import { jobText } from "./wording.ts";

/** One edit in this long, over all jobs, spends half of the 500 writes that GitHub allows in an hour. */
const EDIT_SECONDS = 15;

/** Updates a job's comment, and schedules the next update. When the job ends, its command is due at once. */
export async function follow(
  thread: Thread,
  stored: BotCommandRow & { jobId: string },
  store: Store,
  publicUrl?: string,
): Promise<void> {
  const job = await readJob(store, stored.jobId, { output: false });
  if (!job) return closeBotCommand(store, stored.id);

  const ended = hasEnded(job.state);
  const { commit, commitInfo } = job.verdict?.changes[0] ?? {};
  const pullRequest = ended && commit ? await thread.pullRequestOf(commit, commitInfo?.repo) : undefined;
  const text = jobText(job, stored.notes, { url: publicUrl && `${publicUrl}/jobs/${job.id}`, pullRequest });
  const shown = digestOf(text);
  if (shown !== stored.shown) {
    const commentId = await thread.keep(`<!-- cubisect job ${job.id} -->`, text, Number(stored.commentId));
    await updateBotCommand(store, stored.id, { shown, commentId: BigInt(commentId) });
  }
  if (ended) return closeBotCommand(store, stored.id);
  const dueAt = new Date(Date.now() + EDIT_SECONDS * 1000 * (await countOpenBotCommands(store)));
  await updateBotCommand(store, stored.id, { dueAt, failures: 0, limited: false });
}
