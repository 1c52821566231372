import {
  FLEET_PATH,
  InputError,
  MachineError,
  Problem,
  RELEASE_HEADER,
  serviceAddress,
  tokenIn,
} from "@cubisect/model";
import { messageOf } from "@cubisect/store";
import { version } from "../../../package.json";

const NEEDS_TOKEN =
  "CUBISECT_TOKEN is not set. Make one on the service with `cubisect token create NAME --role worker`.";

/** These say that the token or the release is refused, which no retry will cure. */
const REFUSALS = [401, 403, 409];

export interface FleetCall {
  method?: string;
  /** A `Blob` is sent as it is, and anything else as JSON. */
  body?: object;
  signal?: AbortSignal;
}

/** The service's routes for workers. Only what the service calls bad input is thrown as an `InputError`. */
export class FleetClient {
  readonly headers: Record<string, string>;
  readonly #address: string;
  readonly #refusal = new AbortController();

  constructor(
    private readonly server: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.#address = serviceAddress(server);
    const token = tokenIn(env);
    if (!token) throw new InputError(NEEDS_TOKEN);
    this.headers = { authorization: `Bearer ${token}`, [RELEASE_HEADER]: version };
  }

  /** Aborted, with an `InputError` as its reason, once the service has refused the token or the release. */
  get refused(): AbortSignal {
    return this.#refusal.signal;
  }

  address(path: string): string {
    return this.#address + FLEET_PATH + path;
  }

  /** For a command's first call, so that a wrong address, token or release ends it with the reason. */
  async check(): Promise<void> {
    await this.json("/demand", { signal: AbortSignal.timeout(30_000) }).catch((error) => {
      this.refused.throwIfAborted();
      throw new InputError(`${messageOf(error)} Check that it is a service of cubisect ${version}.`);
    });
  }

  async json<Reply>(path: string, call: FleetCall): Promise<Reply> {
    const response = await this.send(path, call);
    return response.json().catch((error) => this.#unreachable(error)) as Promise<Reply>;
  }

  async send(path: string, { body, method = body ? "POST" : "GET", signal }: FleetCall): Promise<Response> {
    const isJson = body && !(body instanceof Blob);
    const headers = { ...this.headers, ...(isJson && { "content-type": "application/json" }) };
    const response = await fetch(this.address(path), {
      method,
      headers,
      body: isJson ? JSON.stringify(body) : body,
      // To follow a redirection, fetch would keep all of a large body in memory.
      redirect: "error",
      window: null,
      signal,
    }).catch((error) => this.#unreachable(error));
    if (response.ok) return response;

    const detail = Problem.safeParse(await response.json().catch(() => undefined)).data?.detail;
    const said = `${this.server} answered ${response.status}${detail ? `: ${detail}` : "."}`;
    if (detail && REFUSALS.includes(response.status)) this.#refusal.abort(new InputError(said));
    if (detail && response.status === 400) throw new InputError(detail);
    throw Object.assign(new MachineError(said), { status: response.status });
  }

  #unreachable(error: Error): never {
    throw new MachineError(`${this.server} does not answer (${messageOf(error.cause ?? error)}).`);
  }
}
