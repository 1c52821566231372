import { once } from "node:events";
import { type ClientRequest, type OutgoingHttpHeaders, request } from "node:http";
import { request as secureRequest } from "node:https";
import type { Duplex } from "node:stream";

interface Sent {
  method?: string;
  path: string;
  headers: OutgoingHttpHeaders;
}

export function requestThrough(socket: Duplex, sent: Sent): ClientRequest {
  return request({ ...sent, createConnection: () => socket });
}

/** A request to the worker's own proxy, with the password that its URL holds. */
export function upstreamRequest(proxy: string, { headers, ...sent }: Sent): ClientRequest {
  const { origin, protocol, username, password } = new URL(proxy);
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const all = { ...headers, ...(username && { "proxy-authorization": `Basic ${login}` }) };
  return (protocol === "https:" ? secureRequest : request)(origin, { ...sent, headers: all, agent: false });
}

export async function tunnelThrough(proxy: string, authority: string): Promise<Duplex> {
  const asking = upstreamRequest(proxy, { method: "CONNECT", path: authority, headers: { host: authority } });
  const [{ statusCode }, socket, head] = await once(asking.end(), "connect");
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`The worker's proxy answered ${statusCode}.`);
  }
  socket.unshift(head);
  return socket;
}
