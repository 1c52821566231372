import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Duplex, pipeline } from "node:stream";
import { listingOf } from "@cubisect/model";
import ipaddr from "ipaddr.js";
import { getProxyForUrl } from "proxy-from-env";
import { type Access, networkAccess } from "./access.ts";
import { requestThrough, tunnelThrough, upstreamRequest } from "./upstream-proxy.ts";

/** Where a fenced command finds the proxy. The supervisor leads the port to the socket. */
export const PROXY = { port: 3128, folder: "/run/cubisect-proxy", socket: "/run/cubisect-proxy/socket" };

const MAX_CONNECTIONS = 512;
const MAX_REFUSALS = 5;
const LOOPBACK = ["localhost", "127.0.0.1"];

/** The only way out for one command: an HTTP proxy that leads to the listed hosts. */
export class Fence {
  /** The first few hosts that the command asked for in vain. */
  readonly refused = new Set<string>();
  readonly #sockets = new Set<Duplex>();
  readonly #server = createServer({ requestTimeout: 0 }, (request, response) => {
    this.#forward(request, response).catch((error) =>
      response.writeHead(statusOf(error)).end(`${error.message}\n`),
    );
  })
    .on("connection", (socket) => this.#own(socket))
    .on("connect", (request, socket, head) => {
      this.#tunnel(request, socket, head).catch((error) =>
        socket.end(`HTTP/1.1 ${statusOf(error)} Refused\r\n\r\n`),
      );
    });

  private constructor(
    private readonly hosts: string[],
    private readonly folder: string,
  ) {}

  static async open(hosts: string[]): Promise<Fence> {
    const fence = new Fence(hosts, await mkdtemp(join(tmpdir(), "cubisect-proxy-")));
    fence.#server.maxConnections = MAX_CONNECTIONS;
    await once(fence.#server.listen(join(fence.folder, "socket")), "listening");
    return fence;
  }

  /** The host's certificates, and this proxy in place of the host's own. */
  get access(): Access {
    const open = networkAccess();
    const url = `http://127.0.0.1:${PROXY.port}`;
    // A command may start a server of its own, on a loopback that is its own too.
    const direct = LOOPBACK.filter(
      (name) => !this.hosts.some((host) => host.replace(/:\d+$/, "") === name),
    ).join();
    const proxies = Object.entries({ http_proxy: url, https_proxy: url, no_proxy: direct });
    const env = Object.fromEntries([
      ...Object.entries(open.env).filter(([name]) => !/_proxy$/i.test(name)),
      ...proxies,
      ...proxies.map(([name, value]) => [name.toUpperCase(), value]),
    ]);
    const shown = open.shown.filter((path) => !["/etc/hosts", "/etc/resolv.conf"].includes(path));
    return { ...open, env, shown, placed: [{ from: this.folder, to: PROXY.folder }] };
  }

  async close(): Promise<void> {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
    await rm(this.folder, { recursive: true, force: true });
  }

  async #tunnel({ url }: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const target = new URL(`https://${url}`);
    const server = this.#own(await this.#dial(target));
    client.write("HTTP/1.1 200 Connected\r\n\r\n");
    server.write(head);
    pipeline(client, server, client, () => {});
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const target = new URL(String(request.url));
    if (target.protocol !== "http:") throw new Refusal(`${target.protocol} is not carried.`);
    const upstream = this.#admit(target);
    const { "proxy-authorization": _, "proxy-connection": __, ...sent } = request.headers;
    const options = { method: request.method, headers: { ...sent, host: target.host, connection: "close" } };
    const onward = upstream
      ? upstreamRequest(upstream, { ...options, path: target.href })
      : requestThrough(this.#own(await this.#dial(target)), {
          ...options,
          path: target.pathname + target.search,
        });
    response.on("close", () => onward.destroy());
    request.pipe(onward.on("error", () => response.headersSent && response.destroy()));
    const [answer]: IncomingMessage[] = await once(onward, "response");
    if (answer) pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {});
  }

  /** Throws unless the host is listed. Gives the worker's own proxy for it, if there is one. */
  #admit(target: URL): string {
    if (!listingOf(this.hosts, target.hostname, portOf(target))) this.#refuse(target);
    return getProxyForUrl(target.href);
  }

  async #dial(target: URL): Promise<Duplex> {
    const port = portOf(target);
    const upstream = this.#admit(target);
    if (upstream) return tunnelThrough(upstream, `${target.hostname}:${port}`);
    const host = target.hostname.replace(/^\[|\]$/g, "");
    const found = await lookup(host, { all: true });
    // A stranger may own a name under a wildcard, and point it into the local network.
    const isNamed = listingOf(this.hosts, target.hostname, port) === "name";
    const addresses = found.filter(({ address }) => isNamed || ipaddr.process(address).range() === "unicast");
    if (addresses.length === 0) this.#refuse(target);
    const socket = connect({
      host,
      port,
      allowHalfOpen: true,
      autoSelectFamily: true,
      lookup: (_, __, done) => done(null, addresses),
    });
    await once(this.#own(socket), "connect");
    return socket;
  }

  #refuse({ host }: URL): never {
    if (this.refused.size < MAX_REFUSALS) this.refused.add(host.slice(0, 100));
    throw new Refusal(`${host} is not in CUBISECT_HOSTS.`);
  }

  #own<Socket extends Duplex>(socket: Socket): Socket {
    if (!this.#server.listening) socket.destroy();
    this.#sockets.add(socket);
    return socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket));
  }
}

class Refusal extends Error {}

const statusOf = (error: unknown) => (error instanceof Refusal ? 403 : 502);
const portOf = ({ port, protocol }: URL) => Number(port || (protocol === "https:" ? 443 : 80));
