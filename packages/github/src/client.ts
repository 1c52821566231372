import type { Log } from "@cubisect/store";
import { App, Octokit, RequestError } from "octokit";
import type { BotSettings } from "./settings.ts";

const TIMEOUT_MS = 20_000;

/** Creates the GitHub App's client. Its own retries are off, since the bot's retries also survive a restart. */
export function connect({ appId, privateKey, webhookSecret, apiUrl }: BotSettings, log: Log): App {
  const quiet = (message: unknown) => log.debug(message);
  return new App({
    appId,
    privateKey,
    webhooks: { secret: webhookSecret },
    Octokit: Octokit.defaults({
      baseUrl: apiUrl,
      userAgent: "cubisect",
      retry: { enabled: false },
      throttle: { enabled: false },
      log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
      request: {
        fetch: (url: string, init: RequestInit) =>
          fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) }),
      },
    }),
  });
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof RequestError ? error.status : undefined;
}

/** If the error is a rate limit, returns the seconds to wait before the next call. */
export function retryAfterOf(error: unknown): number | undefined {
  if (!(error instanceof RequestError) || (error.status !== 403 && error.status !== 429)) return undefined;
  const headers = error.response?.headers ?? {};
  const isSpent = headers["x-ratelimit-remaining"] === "0";
  const seconds = Number(
    headers["retry-after"] ??
      (isSpent ? Number(headers["x-ratelimit-reset"]) - Date.now() / 1000 : Number.NaN),
  );
  if (Number.isFinite(seconds)) return Math.max(seconds, 1);
  return error.status === 429 || /rate limit/i.test(error.message) ? 60 : undefined;
}

/** Whether the same call may well succeed later. Octokit gives a broken connection the status 500. */
export function isTemporary(error: unknown): boolean {
  const status = statusOf(error);
  return status !== undefined && (status >= 500 || status === 401 || retryAfterOf(error) !== undefined);
}

/** A `catch` handler that turns a 404 into undefined. */
export function unlessMissing(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}

/** A `catch` handler for an optional call, which turns a permanent refusal by GitHub into undefined. */
export function unlessRefused(error: unknown): undefined {
  if (!statusOf(error) || isTemporary(error)) throw error;
}
