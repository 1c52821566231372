import { InputError } from "@cubisect/model";
import {
  cancelJob,
  jobOfBotCommand,
  jobsUnderWay,
  type Store,
  submitJob,
  updateBotCommand,
} from "@cubisect/store";
import { threadOf } from "./bot-command.ts";
import { asksForHelp, parseCommand } from "./command.ts";
import { labelIn, parseConfig } from "./config.ts";
import { requestOf } from "./request.ts";
import type { Thread } from "./thread.ts";
import { helpText, NOT_ALLOWED, NOTHING_TO_CANCEL, refusalText } from "./wording.ts";

export interface BotContext {
  store: Store;
  /** Whether the service shows its jobs only to those with a token. */
  isPrivate: boolean;
}

/** Carries out a command, and returns the id of the job if it starts one. It is safe to repeat after a crash. */
export async function answer(thread: Thread, context: BotContext): Promise<string | undefined> {
  const { id, label, command } = thread.botCommand;
  const started = await jobOfBotCommand(context.store, submitterOf(thread), id);
  if (started) return started;
  if (label && label.toLowerCase() !== labelIn(await thread.configFile()).toLowerCase()) return undefined;

  const isAllowed = asksForHelp(command) || (await thread.senderMayWrite());
  // An issue template adds its labels in the reporter's name, so a label from a stranger is ignored silently.
  if (!isAllowed && label) return undefined;
  await thread.react(isAllowed ? "eyes" : "confused");
  try {
    if (isAllowed) return await carryOut(thread, context);
    await thread.say(NOT_ALLOWED);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    await thread.react("confused");
    await thread.say(refusalText(error.message));
  }
  return undefined;
}

async function carryOut(thread: Thread, context: BotContext): Promise<string | undefined> {
  const command = parseCommand(thread.botCommand.command);
  if (command.kind === "start") return start(thread, command.options, context);
  if (command.kind === "help") await thread.say(helpText());
  else await cancel(thread, context.store);
  return undefined;
}

async function start(thread: Thread, options: Record<string, unknown>, { store, isPrivate }: BotContext) {
  const { id, repository, issue } = thread.botCommand;
  if (repository.private && !isPrivate) {
    throw new InputError(
      "This repository is private, and the service shows its jobs to anyone. Its operator can set CUBISECT_PRIVATE=1.",
    );
  }
  const { request, notes } = await requestOf(thread, options, parseConfig(await thread.configFile()));
  const duplicates = await jobsUnderWay(store, threadOf(thread.botCommand), request);
  if (duplicates.length > 0) return undefined;
  await updateBotCommand(store, id, { notes });
  return submitJob(store, {
    request,
    submitter: submitterOf(thread),
    origin: {
      kind: "github",
      label: `${repository.owner}/${repository.repo}#${issue.number}`,
      url: issue.url,
    },
    idempotencyKey: id,
  });
}

async function cancel(thread: Thread, store: Store): Promise<void> {
  const jobs = await jobsUnderWay(store, threadOf(thread.botCommand));
  for (const job of jobs) await cancelJob(store, job);
  if (jobs.length === 0) await thread.say(NOTHING_TO_CANCEL);
}

function submitterOf({ botCommand: { repository } }: Thread): string {
  return `github:${repository.owner}/${repository.repo}`;
}
