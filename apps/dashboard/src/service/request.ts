import { faultOfToken, type Problem } from "@cubisect/model";
import { saveSession, session } from "./session.ts";

export class ServiceError extends Error {
  constructor(
    /** The HTTP status, or 0 if no answer came. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Whether asking again later may well succeed. */
export function willPass(error: Error): boolean {
  return error instanceof ServiceError && (error.status === 0 || error.status === 429 || error.status > 500);
}

export interface Sending {
  method?: string;
  /** A form is sent as it is, and anything else as JSON. */
  body?: object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** A token to send in place of the session's. */
  token?: string;
}

export async function send(path: string, sending: Sending = {}): Promise<Response> {
  const { body, method = body ? "POST" : "GET", signal, token = session.get()?.token } = sending;
  const fault = token && faultOfToken(token);
  if (fault) throw new ServiceError(401, `That token ${fault}.`);
  const json = body && !(body instanceof FormData);
  const response = await fetch(`/api/v1${path}`, {
    method,
    signal,
    body: json ? JSON.stringify(body) : body,
    headers: {
      ...(json && { "content-type": "application/json" }),
      ...(token && { authorization: `Bearer ${token}` }),
      ...sending.headers,
    },
  }).catch(() => {
    throw new ServiceError(0, "The service cannot be reached.");
  });
  if (response.ok) return response;

  if (response.status === 401 && token && !sending.token) {
    // A revoked token would be refused even for what anyone may read.
    saveSession(null);
    if (method === "GET") return send(path, sending);
  }
  const problem: Partial<Problem> = await response.json().catch(() => ({}));
  throw new ServiceError(response.status, problem.detail ?? `The service answered ${response.status}.`);
}

export async function fetchJson<Answer>(path: string, sending?: Sending): Promise<Answer> {
  return (await send(path, sending)).json();
}
