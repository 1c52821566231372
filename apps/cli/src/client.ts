import { InputError, Problem, serviceAddress, tokenIn } from "@cubisect/model";

/** The service did not answer, or answered with an error that a retry may cure. */
export class Unreachable extends InputError {}

/** A service's REST API, with the token of CUBISECT_TOKEN. A refusal is thrown as an `InputError`. */
export class Client {
  readonly #address: string;

  constructor(private readonly server: string) {
    this.#address = serviceAddress(server);
  }

  address(path: string): string {
    return this.#address + path;
  }

  async json<Reply>(method: string, path: string, body?: object, headers = {}): Promise<Reply> {
    const sent = body && {
      body: JSON.stringify(body),
      headers: { "content-type": "application/json", ...headers },
    };
    const response = await this.send(path, { method, ...sent });
    return (response.status === 204 ? undefined : response.json()) as Reply;
  }

  async send(path: string, init: RequestInit): Promise<Response> {
    const token = tokenIn(process.env);
    const headers = { ...(token && { authorization: `Bearer ${token}` }), ...init.headers };
    const response = await fetch(this.address(path), { ...init, headers }).catch((error: Error) => {
      const why = error.cause instanceof Error ? error.cause.message : error.message;
      throw new Unreachable(
        `No service answers at ${this.server} (${why}). Start one with \`cubisect serve\`.`,
      );
    });
    if (response.ok) return response;

    const problem = Problem.safeParse(await response.json().catch(() => undefined)).data;
    const said = problem?.detail ?? `${this.server} answered ${response.status}. Is it a cubisect service?`;
    if (response.status >= 500 || response.status === 429) throw new Unreachable(said);
    throw new InputError(
      response.status === 401 && token ? `${said} Set CUBISECT_TOKEN to a token of the service.` : said,
    );
  }
}
