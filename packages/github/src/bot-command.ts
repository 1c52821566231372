import { InputError } from "@cubisect/model";
import * as z from "zod";
import { commandIn } from "./command-lines.ts";

/** A request to the bot, with the text as it stood at that moment. */
export interface BotCommand {
  /** Identifies the comment, label or issue that asked, so that a repeated delivery has the same id. */
  id: string;
  installation: number;
  repository: { id: number; owner: string; repo: string; url: string; cloneUrl: string; private: boolean };
  issue: { number: number; url: string; title: string; body: string; isPullRequest: boolean };
  /** A pull request's head, where the event names it. */
  head?: string;
  sender: string;
  askedAt: string;
  /** What followed `/cubisect`. A label gives an empty one. */
  command: string;
  /** The comment that holds the command. Absent if the command is a label or is in the issue itself. */
  comment?: { id: number; body: string };
  label?: string;
}

const text = z
  .string()
  .nullable()
  .transform((body) => body ?? "");
const Issue = z.object({
  number: z.int(),
  html_url: z.string(),
  title: z.string(),
  body: text,
  updated_at: z.string(),
  pull_request: z.object({}).optional(),
  head: z.object({ sha: z.string() }).optional(),
});
const Payload = z.object({
  installation: z.object({ id: z.int() }),
  repository: z.object({
    id: z.int(),
    name: z.string(),
    owner: z.object({ login: z.string() }),
    html_url: z.string(),
    clone_url: z.string(),
    private: z.boolean(),
  }),
  sender: z.object({ login: z.string(), type: z.string() }),
  issue: Issue.optional(),
  pull_request: Issue.optional(),
  comment: z.object({ id: z.int(), body: text, created_at: z.string() }).optional(),
  label: z.object({ name: z.string() }).optional(),
  changes: z.unknown().optional(),
});

const RELEVANT = /^(issue_comment\.created|(issues|pull_request)\.(opened|labeled))$/;

export function isRelevant(event: string, action: unknown): boolean {
  return RELEVANT.test(`${event}.${action}`);
}

/** Reads the command in a webhook event. Most events hold none. */
export function botCommandOf(event: string, payload: unknown): BotCommand | undefined {
  if (!isRelevant(event, z.object({ action: z.string() }).safeParse(payload).data?.action)) return undefined;
  const parsed = Payload.safeParse(payload);
  const issue = parsed.data?.issue ?? parsed.data?.pull_request;
  if (!parsed.success || !issue) {
    const lack = parsed.error?.issues[0]?.path.join(".") ?? "issue";
    throw new InputError(`This is not a GitHub App's ${event} event: check its ${lack}.`);
  }
  const { installation, repository, sender, comment, label, changes } = parsed.data;
  // An issue that is transferred is "opened" again, with changes.
  if (sender.type === "Bot" || changes) return undefined;
  const command = label ? "" : commandIn((comment ?? issue).body);
  if (command === undefined) return undefined;

  const askedAt = comment?.created_at ?? issue.updated_at;
  const act = comment ? `comment ${comment.id}` : label ? `label ${label.name} ${askedAt}` : "opened";
  return {
    id: `${repository.id}#${issue.number} ${act}`,
    installation: installation.id,
    repository: {
      id: repository.id,
      owner: repository.owner.login,
      repo: repository.name,
      url: repository.html_url,
      cloneUrl: repository.clone_url,
      private: repository.private,
    },
    issue: {
      number: issue.number,
      url: issue.html_url,
      title: issue.title,
      body: issue.body,
      isPullRequest: Boolean(issue.pull_request ?? issue.head),
    },
    head: issue.head?.sha,
    sender: sender.login,
    askedAt,
    command,
    comment: comment && { id: comment.id, body: comment.body },
    label: label?.name,
  };
}

/** Identifies an issue in a way that survives a rename of its repository. */
export function threadOf({ repository, issue }: BotCommand): string {
  return `${repository.id}#${issue.number}`;
}
