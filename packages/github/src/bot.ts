import { InputError } from "@cubisect/model";
import {
  BackgroundLoop,
  type BotCommandRow,
  closeBotCommand,
  HttpError,
  handleNextBotCommand,
  isOutage,
  messageOf,
  saveBotCommand,
  updateBotCommand,
} from "@cubisect/store";
import type { App } from "octokit";
import { answer, type BotContext } from "./answer.ts";
import { botCommandOf, threadOf } from "./bot-command.ts";
import { connect, isTemporary, retryAfterOf, statusOf } from "./client.ts";
import { follow } from "./follow.ts";
import { redeliverMissed } from "./redelivery.ts";
import type { BotSettings } from "./settings.ts";
import { Thread } from "./thread.ts";

export interface Delivery {
  event: string;
  signature: string;
  body: string;
}

/** The delay between retries doubles this many times, to about four minutes. */
const MAX_DOUBLINGS = 8;
/** The bot gives up after this many permanent-looking failures, such as for a deleted issue: over an hour's worth. */
const MAX_FAILURES = 32;

/** Receives GitHub's webhook deliveries, and handles their commands. All of its pending work is in the store. */
export class Bot {
  #app: App;
  #loops: BackgroundLoop[] = [];

  constructor(
    private readonly settings: BotSettings,
    private readonly context: BotContext,
  ) {
    this.#app = connect(settings, context.store.log);
  }

  start(): void {
    const { log } = this.context.store;
    const work: BackgroundLoop = new BackgroundLoop(log, 1, async () => (await this.attend()) && work.poke());
    this.#loops = [work, new BackgroundLoop(log, 600, () => redeliverMissed(this.#app.octokit))];
  }

  async stop(): Promise<void> {
    await Promise.all(this.#loops.map((loop) => loop.stop()));
  }

  /** Checks a delivery and stores what it asks for. It makes no call to GitHub, which waits only ten seconds. */
  async receive({ event, signature, body }: Delivery): Promise<void> {
    if (!body || !signature || !(await this.#app.webhooks.verify(body, signature))) {
      throw new HttpError(401, "The signature does not match. Check CUBISECT_GITHUB_WEBHOOK_SECRET.");
    }
    const botCommand = botCommandOf(event, parseJson(body));
    if (!botCommand) return;
    await saveBotCommand(this.context.store, {
      id: botCommand.id,
      installation: BigInt(botCommand.installation),
      thread: threadOf(botCommand),
      document: JSON.stringify(botCommand),
    });
    this.#loops[0]?.poke();
  }

  /** Takes one step for one command, and returns whether any was due. */
  attend(): Promise<boolean> {
    return handleNextBotCommand(this.context.store, (stored) =>
      this.#advance(stored).catch((error) => this.#postpone(stored, error)),
    );
  }

  async #advance(stored: BotCommandRow): Promise<void> {
    const { store } = this.context;
    const { appId, publicUrl } = this.settings;
    const octokit = await this.#app.getInstallationOctokit(Number(stored.installation));
    const thread = new Thread(JSON.parse(stored.document), octokit, appId);
    if (stored.jobId) return follow(thread, { ...stored, jobId: stored.jobId }, store, publicUrl);
    const jobId = await answer(thread, this.context);
    await (jobId
      ? updateBotCommand(store, stored.id, { jobId, failures: 0 })
      : closeBotCommand(store, stored.id));
  }

  async #postpone({ id, jobId, failures }: BotCommandRow, error: unknown): Promise<void> {
    const { store } = this.context;
    const facts = { summons: id, jobId, status: statusOf(error), reason: messageOf(error) };
    const doublings = Math.min(failures, MAX_DOUBLINGS);
    // Temporary failures lengthen the delay, but do not count towards giving up.
    const counted = 1 + (isTemporary(error) || isOutage(error) ? doublings : failures);
    if (counted > MAX_FAILURES) {
      store.log.error(facts, "the GitHub bot gave up");
      return closeBotCommand(store, id);
    }
    // A token can be revoked before its hour is up, and Octokit would go on using it.
    if (statusOf(error) === 401) this.#app = connect(this.settings, store.log);
    const limit = retryAfterOf(error);
    const seconds = limit ?? 2 ** doublings;
    store.log.warn({ ...facts, seconds }, "the GitHub bot will try again");
    const dueAt = new Date(Date.now() + seconds * 1000);
    await updateBotCommand(store, id, { dueAt, failures: counted, limited: limit !== undefined });
  }
}

function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new InputError("The delivery is not JSON.");
  }
}
