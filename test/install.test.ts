import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { folders, QUICK, repository } from "./cli/fixture/cli.ts";
import { Process } from "./service/fixture/process.ts";

const folder = folders();
const NOBODY = 65534;
const isRoot = process.getuid() === 0;

/** npm as a user starts it: in another folder, and with none of this project's settings. */
function npm(...words) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name)),
  );
  return execFileSync("npm", [...words, "--loglevel=error"], { cwd: folder(), env, encoding: "utf8" }).trim();
}

function packed() {
  if (!existsSync("dist")) execFileSync(process.execPath, ["scripts/build.mjs"]);
  const into = folder();
  return join(
    into,
    npm("pack", process.cwd(), "--ignore-scripts", "--pack-destination", into).split("\n").at(-1),
  );
}

const home = folder();

it.each([
  ["npm pack", packed],
  ["a git URL", () => `git+file://${process.cwd()}`],
])(
  "installed from %s, it bisects and serves as a user who is not root",
  { timeout: 600_000 },
  async (_, source) => {
    const prefix = folder();
    npm("install", "--global", "--install-links", "--prefix", prefix, source());

    const repo = repository(folder());
    repo.commit("Start", { state: "good" }, "old");
    const culprit = repo.commit("Break it", { state: "bad" });
    repo.commit("Go on", { notes: "" });
    const script = folder({ "check.sh": "grep -q good state" });
    for (const open of [dirname(prefix), prefix, script]) chmodSync(open, 0o755);
    if (isRoot) execFileSync("chown", ["-R", `${NOBODY}`, repo.folder]);
    if (isRoot) chownSync(home, NOBODY, NOBODY);

    const user = isRoot ? ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : [];
    const env = {
      ...process.env,
      HOME: home,
      CUBISECT_HOME: home,
      CUBISECT_TOKEN: "the-token-of-this-test",
      CUBISECT_REPOS: repo.folder,
    };
    const cubisect = (...words) =>
      new Process(["env", "--chdir=/", ...user, join(prefix, "bin/cubisect"), ...words], env);
    const bisect = async (...more) => {
      const command = cubisect(
        "bisect",
        script,
        "--repo",
        repo.folder,
        "--commits",
        "old..main",
        "--json",
        QUICK,
        ...more,
      );
      expect(await command.status, command.stderr).toBe(0);
      return JSON.parse(command.stdout).verdict.changes[0].commit;
    };
    expect(await bisect()).toBe(culprit);

    const service = cubisect("serve", "--port", "0");
    try {
      const address = await service.printed(/serving at (\S+)/);
      expect(await bisect("--server", address)).toBe(culprit);
      expect(await (await fetch(address)).text()).toContain("<title>");
    } finally {
      expect(await service.stop("SIGTERM")).toBe(0);
    }
  },
);
