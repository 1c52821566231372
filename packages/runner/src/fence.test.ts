import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { listingOf, parseHosts } from "@cubisect/model";
import { afterAll, expect, it, onTestFinished, vi } from "vitest";
import { openRunner } from "./index.ts";
import { HOME, script } from "./testing/commands.ts";

// Every address here is of a server that the test starts.

const runner = await openRunner({ home: HOME });
afterAll(() => runner.close());

async function serve(answer = (request, response) => response.end(`got ${request.url}\n`)) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  const seen = { connections: 0 };
  server.on("connection", () => seen.connections++);
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  const { port } = server.address();
  return { server, seen, port, host: `127.0.0.1:${port}` };
}
const fenced = (text, ...hosts) => runner.execute(script(text, { network: true, hosts }));

it("a listed host is reached, by a plain request and by a tunnel, however large the answer", async () => {
  const { host } = await serve((_, response) => response.end("x".repeat(5e6)));
  const ran = await fenced(
    `curl -s http://${host}/ | wc -c; curl -s --proxytunnel http://${host}/ | wc -c`,
    host,
  );
  expect([ran.stdout, ran.refusedHosts]).toEqual(["5000000\n5000000\n", undefined]);
});

it("another is not: through the proxy, by a redirection, or around the proxy", async () => {
  const other = await serve();
  const { host } = await serve((_, response) =>
    response.writeHead(302, { location: `http://${other.host}/` }).end(),
  );
  const ways = [
    `http://${other.host}`,
    `--proxytunnel http://${other.host}`,
    `-L http://${host}`,
    `--noproxy '*' http://${host}`,
  ];
  const ran = await fenced(ways.map((way) => `curl -sf ${way} || echo refused`).join("\n"), host);
  expect([ran.stdout, ran.refusedHosts, other.seen.connections]).toEqual([
    "refused\n".repeat(4),
    [other.host],
    0,
  ]);
});

it("the worker's own proxy carries what is listed, and its password is not shown", async () => {
  const { host, port } = await serve();
  const upstream = await serve((request, response) =>
    response.end(`${request.headers["proxy-authorization"]}\n`),
  );
  upstream.server.on("connect", (_, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(connect(port, "127.0.0.1")).pipe(socket);
  });
  for (const name of ["http_proxy", "https_proxy"]) vi.stubEnv(name, `http://ann:secret@${upstream.host}`);
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  onTestFinished(() => void vi.unstubAllEnvs());
  const ran = await fenced(
    `curl -s http://${host}/; curl -s --proxytunnel http://${host}/a; env | grep secret`,
    host,
  );
  expect([ran.stdout, upstream.seen.connections]).toEqual([`Basic ${btoa("ann:secret")}\ngot /a\n`, 2]);
});

it.each([
  ["PyPI.org.", 443, "name"],
  ["files.pypi.org", 443, undefined],
  ["us.pkg.julialang.org", 443, "wildcard"],
  ["notjulialang.org", 443, undefined],
  ["mirror", 8080, "name"],
  ["mirror", 22, undefined],
])("%s:%i is listed by %s", (host, port, listing) => {
  expect(listingOf(parseHosts("pypi.org, *.julialang.org,mirror:8080"), host, port)).toBe(listing);
});

it("a URL in the list is refused", () => {
  expect(() => parseHosts("https://pypi.org")).toThrow("Write each like pypi.org");
});
