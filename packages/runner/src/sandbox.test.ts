import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { findProgram } from "./paths.ts";
import { MB, script } from "./testing/commands.ts";
import { installWorker } from "./testing/installed-worker.ts";
import { scratch } from "./testing/scratch.ts";
import { sleepers } from "./testing/sleepers.ts";

const PATIENT = { timeout: 60_000 };
const worker = await installWorker();
const users =
  process.getuid() === 0
    ? [
        ["root", {}],
        ["an ordinary user", { uid: 65534, gid: 65534 }],
      ]
    : [["an ordinary user", {}]];

async function serve(address) {
  const server = createServer((socket) => socket.end("hello\n")).listen(address);
  onTestFinished(() => server.close());
  await once(server, "listening");
  return server.address();
}

function folderWith(name, folder = scratch()) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), name);
  return folder;
}

describe.each(users)("as %s", (_, user) => {
  const run = (execution, settings = {}, how = {}) =>
    worker.execute(execution, settings, { ...user, ...how });

  it("a command has only its own environment, and cannot read the worker's", async () => {
    const env = { PATH: `${scratch()}:${process.env.PATH}`, CUBISECT_TOKEN: "secret", https_proxy: "secret" };
    const text = "env; cat /proc/*/environ /proc/*/cmdline >&2";
    const { stdout, stderr } = await run(script(text, { env: { OWN: "1" } }), {}, { env });
    const names = stdout.match(/^\w+(?==)/gm).filter((name) => !["PWD", "SHLVL", "_"].includes(name));
    expect(names.sort()).toEqual(["HOME", "LANG", "OWN", "PATH", "TMPDIR"]);
    expect(stdout + stderr).not.toMatch(/secret|cubisect-test-/);
  });

  it("the kernel's keyrings and io_uring seem not to exist, unless the filter is off", async () => {
    const calls = { x64: "250, 425", arm64: "219, 425" }[process.arch];
    const text = `perl -e 'for (${calls}) { syscall($_, -1, 0); print $!{ENOSYS} ? "denied " : "seen " }'`;
    expect((await run(script(text))).stdout).toBe("denied denied ");
    expect((await run(script(text), { syscallFilter: false })).stdout).toContain("seen");
  });

  it("only a command that is given the network reaches a server", async () => {
    const { port } = await serve({ host: "127.0.0.1", port: 0 });
    const argv = ["bash", "-c", `cat < /dev/tcp/127.0.0.1/${port}`];
    expect((await run(script("", { argv }))).stderr).toMatch(/Connection refused/);
    expect((await run(script("", { argv, network: true }))).stdout).toBe("hello\n");
  });

  it("even with the network, the worker's files, caches and sockets are out of reach", async () => {
    // All lie in a folder that is shown, as they would under /opt, and that has a second name.
    const [shown, elsewhere] = [folderWith("public"), folderWith("file")];
    const [home, cwd, HOME] = ["home", "cwd", "user"].map((name) => folderWith("file", join(shown, name)));
    cpSync(worker.home, home, { recursive: true });
    await serve({ path: join(home, "socket"), writableAll: true });
    const alias = join(scratch(), "alias");
    symlinkSync(shown, alias);

    const text = `find ${shown} ${alias}/ ${elsewhere} ! -type d`;
    const how = { cwd, env: { PATH: process.env.PATH, HOME } };
    const { stdout } = await run(script(text, { network: true }), { home, mounts: [alias] }, how);
    expect(stdout).toBe(`${shown}/public\n${alias}/public\n`);
  });

  it("the host's other folders, accounts and processes are out of sight", async () => {
    const text =
      "ls -d /home /root /var /srv /mnt /etc/shadow /etc/ssl/private; ls /run; id -un; echo /proc/[0-9]*";
    const { stdout } = await run(script(text, { network: true }));
    expect(stdout).toMatch(/^cubisect\ncubisect\n\/proc\/1 \/proc\/\d+\n$/);
  });

  it("only writable mounts can be changed, and /tmp is forgotten", async () => {
    const [work, cache] = [scratch(), scratch()];
    const mounts = [
      { from: work, to: "/work", writable: true },
      { from: cache, to: "/work/cache" },
    ];
    const text = `ls /tmp; mount -o remount,rw /work/cache; unshare -Urm true && echo nested
      for place in /work /work/cache /tmp; do touch $place/new && echo $place; done
      for place in / /usr /etc /run/cubisect /proc/sys/kernel/hostname; do [ -w $place ] && echo $place; done`;
    const [first, second] = [await run(script(text, { mounts })), await run(script("ls /tmp"))];
    expect([first.stdout, second.stdout]).toEqual(["/work\n/tmp\n", ""]);
    expect([readdirSync(work), readdirSync(cache)]).toEqual([["cache", "new"], []]);
  });

  it("a command has no privileges, and can neither end its supervisor nor forge the report", async () => {
    const text = `grep -E 'CapEff|NoNewPrivs' /proc/self/status; kill -KILL 1; kill -STOP 1
      (echo '{"code":0}' >&3); (echo '{"code":0}' > /proc/1/fd/3); exit 7`;
    const { ending, stdout } = await run(script(text));
    expect(ending).toEqual({ kind: "exited", code: 7 });
    expect(stdout).toMatch(/^CapEff:\t0+\nNoNewPrivs:\t1\n$/);
  });

  it.each([
    ["memory", "files in /dev/shm", "head -c 40M /dev/zero > /dev/shm/file", { memoryBytes: 30 * MB }],
    [
      "disk",
      "a folder that was closed",
      "for n in 1 2 3; do mkdir $n; head -c 400K /dev/zero > $n/file; chmod 0 $n; done",
      { diskBytes: MB },
    ],
  ])("the %s limit counts %s", async (limit, _, text, limits) => {
    const place = { mounts: [{ from: scratch(), to: "/work", writable: true }], cwd: "/work" };
    const { ending } = await run(script(`${text}; sleep 60`, place, limits));
    expect(ending).toEqual({ kind: "over-limit", limit });
  });

  it.each([true, false])("a worker that is killed leaves no process (sandbox: %s)", async (sandbox) => {
    const { start, alive } = sleepers();
    const how = { ...user, env: { ...process.env, TMPDIR: scratch() } };
    const running = worker.start(script(`${start} wait`), { sandbox }, how);
    await expect.poll(alive, PATIENT).toBe(4);
    running.child.kill("SIGKILL");
    await expect(running).rejects.toMatchObject({ signal: "SIGKILL" });
    await expect.poll(alive, PATIENT).toBe(0);
  });
});

it("the network brings the host's proxy and certificates, and nothing that lies beside them", async () => {
  const folder = folderWith("key.pem", folderWith("ca.pem"));
  const env = { PATH: process.env.PATH, https_proxy: "http://proxy.test", SSL_CERT_FILE: `${folder}/ca.pem` };
  const { stdout } = await worker.execute(
    script(`echo $https_proxy; ls ${folder}`, { network: true }),
    {},
    { env },
  );
  expect(stdout).toBe("http://proxy.test\nca.pem\n");
});

it("a mount may replace one file of another, and leaves the original alone", async () => {
  const [folder, other] = [folderWith("old"), folderWith("new")];
  const mounts = [
    { from: folder, to: "/toolkit" },
    { from: join(other, "new"), to: "/toolkit/old" },
  ];
  expect((await worker.execute(script("cat /toolkit/old", { mounts }))).stdout).toBe("new");
  expect(readFileSync(join(folder, "old"), "utf8")).toBe("old");
  expect((await worker.execute(script("true", { mounts }), { sandbox: false })).stderr).toMatch(
    /Only the sandbox/,
  );
});

describe("on a machine with little installed", () => {
  const having = (...programs) => {
    const PATH = scratch();
    for (const name of programs) symlinkSync(findProgram(name), join(PATH, name));
    return { env: { PATH } };
  };

  it("a home that was moved needs no compiler", async () => {
    expect((await worker.execute(script("echo moved"), {}, having("bwrap"))).stdout).toBe("moved\n");
  });

  it("an empty home asks for a compiler", async () => {
    await expect(worker.execute(script("true"), { home: scratch() }, having("bwrap"))).rejects.toThrow(
      /g\+\+ is missing/,
    );
  });

  it("nothing runs without bubblewrap, unless the operator says so", async () => {
    await expect(worker.execute(script("true"), {}, having())).rejects.toThrow(/apt install bubblewrap/);
    expect((await worker.execute(script("echo bare"), { sandbox: false }, having("sh"))).stdout).toBe(
      "bare\n",
    );
  });
});
