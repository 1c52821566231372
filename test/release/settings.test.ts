import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { apiSettingsFrom } from "@cubisect/api";
import { settingsFrom } from "@cubisect/lab";
import type { Check } from "@cubisect/runner";
import { policyFrom } from "@cubisect/store";
import { startWatching } from "@cubisect/worker";
import { describe, expect, it } from "vitest";
import { cli, folders, job } from "../cli/fixture/cli.ts";
import { COUNTER, Repositories } from "./fixture/repositories.ts";

// database.test.ts shows that a service reads CUBISECT_HOST, CUBISECT_TOKEN and the settings that allow a job.

const folder = folders();
const script = (text) => folder({ "check.sh": text });
const GIB = 2 ** 30;
const KEY = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({
  type: "pkcs1",
  format: "pem",
});
const BOT = {
  CUBISECT_GITHUB_APP_ID: "7",
  CUBISECT_GITHUB_PRIVATE_KEY: KEY,
  CUBISECT_GITHUB_WEBHOOK_SECRET: "secret",
};

const lab = settingsFrom;
const caps = (env) => settingsFrom(env).caps;
const bot = (env) => apiSettingsFrom({ ...BOT, ...env }).github;

/** The variable, what reads it, the field that it sets, a value and its meaning, and the default if that is fixed. */
const PARSED = [
  ["CUBISECT_HOME", lab, "home", "/srv/cubisect", "/srv/cubisect"],
  ["XDG_DATA_HOME", lab, "home", "/srv/data", "/srv/data/cubisect"],
  ["CUBISECT_CORES", lab, "cores", "37", 37],
  ["CUBISECT_CACHE_SIZE", lab, "cacheBytes", "2GB", 2 * GIB, 50 * GIB],
  ["CUBISECT_MOUNTS", lab, "mounts", "/a:/b", ["/a", "/b"], []],
  ["CUBISECT_SANDBOX", lab, "sandbox", "off", false, true],
  ["CUBISECT_MAX_MEMORY", caps, "memoryBytes", "3GB", 3 * GIB],
  ["CUBISECT_MAX_PROCESSES", caps, "processes", "9", 9, 1024],
  ["CUBISECT_MAX_OUTPUT", caps, "outputBytes", "1KB", 1024, 16 * 2 ** 20],
  ["CUBISECT_MAX_DISK", caps, "diskBytes", "1GB", GIB, 32 * GIB],
  ["CUBISECT_REPOS", policyFrom, "repos", "/a, /b", ["/a", "/b"], []],
  ["CUBISECT_REGISTRIES", policyFrom, "registries", "/a,/b", ["/a", "/b"], []],
  ["CUBISECT_TOOLKITS", policyFrom, "toolkits", "/a,/b", ["/a", "/b"], []],
  ["CUBISECT_ALLOW_SETUP", policyFrom, "allowSetup", "1", true, false],
  ["CUBISECT_MAX_QUEUED", policyFrom, "maxQueued", "5", 5, 1000],
  ["CUBISECT_MAX_TRIALS", policyFrom, "maxTrials", "5", 5, 10_000],
  ["CUBISECT_MAX_TIMEOUT", policyFrom, "maxTimeout", "5", 5, 21_600],
  ["CUBISECT_OUTPUT_DAYS", policyFrom, "outputDays", "0.5", 0.5, 90],
  ["CUBISECT_LEASE_SECONDS", policyFrom, "leaseSeconds", "5", 5, 10],
  ["CUBISECT_TOKEN", apiSettingsFrom, "adminToken", "secret", "secret"],
  ["CUBISECT_PRIVATE", apiSettingsFrom, "private", "1", true, false],
  ["CUBISECT_RATE_LIMIT", apiSettingsFrom, "rateLimit", "5", 5, 6000],
  ["CUBISECT_TRUSTED_PROXIES", apiSettingsFrom, "trustedProxies", "127.0.0.1", "127.0.0.1"],
  ["CUBISECT_GITHUB_APP_ID", bot, "appId", "12", 12],
  ["CUBISECT_GITHUB_PRIVATE_KEY", bot, "privateKey", KEY.replaceAll("\n", "\\n"), KEY],
  ["CUBISECT_GITHUB_WEBHOOK_SECRET", bot, "webhookSecret", "other", "other"],
  [
    "CUBISECT_GITHUB_API_URL",
    bot,
    "apiUrl",
    "https://a.invalid/v3/",
    "https://a.invalid/v3",
    "https://api.github.com",
  ],
  ["CUBISECT_PUBLIC_URL", bot, "publicUrl", "https://a.invalid/", "https://a.invalid"],
];

it.each(PARSED)("%s keeps its meaning and its default", (name, read, field, text, meaning, fallback) => {
  expect(read({ [name]: text })[field]).toEqual(meaning);
  if (fallback !== undefined) expect(read({})[field]).toEqual(fallback);
});

it("a bad CUBISECT_ALERT_WEBHOOK is refused", () => {
  expect(() => startWatching({}, { CUBISECT_ALERT_WEBHOOK: "nonsense" })).toThrow("CUBISECT_ALERT_WEBHOOK");
});

describe.concurrent("the command", () => {
  it.each([
    ["CUBISECT_CORES", ["doctor"]],
    ["CUBISECT_PORT", ["serve"], /"nonsense" is not a port/],
    ["CUBISECT_PRIVATE", ["serve", "--port=0"]],
    ["CUBISECT_LOG", ["serve", "--port=0"]],
    ["CUBISECT_DRAIN_SECONDS", ["worker"]],
  ])("refuses a bad %s", async (name, words, message = name) => {
    const { status, stderr } = await cli(words, { CUBISECT_HOME: folder(), [name]: "nonsense" });
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  });

  it("looks for Postgres at DATABASE_URL", async () => {
    const env = { CUBISECT_HOME: folder(), DATABASE_URL: `postgresql://nobody@/none?host=${folder()}` };
    expect(await cli(["token", "list"], env)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("DATABASE_URL"),
    });
  });

  it("prints a stack trace with CUBISECT_DEBUG", async () => {
    const { stderr } = await cli(["inspect", join(folder(), "missing.cu")], { CUBISECT_DEBUG: "1" });
    expect(stderr).toMatch(/^\s+at /m);
  });

  it.each(["UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"])(
    "lists the Python index of %s",
    async (name) => {
      const index = folder({ "tiles-4.2-py3-none-any.whl": "" });
      const env = { UV_DEFAULT_INDEX: "", UV_INDEX_URL: "", PIP_INDEX_URL: "", [name]: index };
      const { stderr } = await cli(
        ["run", folder({ "mwe.py": "import tiles\n" }), "--package=pypi:tiles@5"],
        env,
      );
      expect(stderr).toContain("4.2");
    },
  );

  let machine: Promise<{ checks: Check[] }> | undefined;
  it.each(["CUBISECT_CUPTI", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "LD_LIBRARY_PATH"])(
    "finds CUPTI by %s",
    async (name) => {
      // The search takes the newest CUPTI that the driver can run. An empty file is enough for it.
      machine ??= job(["doctor"]);
      const { checks } = await machine;
      const major = /CUDA (\d+)/.exec(checks.find((check) => check.name === "GPU").detail)?.[1] ?? 99;
      const root = folder({ [`lib/libcupti.so.${major}`]: "" });
      const found = await job(["doctor"], { [name]: name === "LD_LIBRARY_PATH" ? join(root, "lib") : root });
      expect(found.checks).toContainEqual({
        name: "CUPTI",
        ok: true,
        detail: join(root, `lib/libcupti.so.${major}`),
      });
    },
  );

  it("gives a script its variables and CUBISECT_MOUNTS, and a set-up the proxies and certificates", async () => {
    const repositories = new Repositories(folder());
    repositories.counter();
    const data = folder({ "data.txt": "mounted\n", "ca.pem": "" });
    const network = Object.fromEntries([
      ...["http", "https", "all", "no"].flatMap((scheme) =>
        [`${scheme}_proxy`, `${scheme.toUpperCase()}_PROXY`].map((name) => [name, "proxy.invalid"]),
      ),
      ...[
        "SSL_CERT_FILE",
        "SSL_CERT_DIR",
        "CURL_CA_BUNDLE",
        "REQUESTS_CA_BUNDLE",
        "GIT_SSL_CAINFO",
        "PIP_CERT",
      ]
        .concat("NODE_EXTRA_CA_CERTS", "JULIA_SSL_CA_ROOTS_PATH", "CONDA_SSL_VERIFY", "MAMBA_SSL_VERIFY")
        .map((name) => [name, join(data, "ca.pem")]),
    ]);
    const reproducer = script(
      `echo $CUBISECT_ARCH $CUBISECT_CHECKOUT; ls $CUBISECT_REPRODUCER; cat ${data}/data.txt variables`,
    );
    const options = ["--repo", COUNTER, "--commits=c0", "--arch=sm_80", `--setup=env > variables # ${data}`];
    const { trials } = await job(["run", reproducer, ...options], {
      ...repositories.env,
      ...network,
      CUBISECT_MOUNTS: data,
    });
    const lines = trials[0].observation.stdout.split("\n");
    expect(lines.slice(0, 3)).toEqual(["sm_80 /cubisect/checkout", "check.sh", "mounted"]);
    expect(lines).toEqual(expect.arrayContaining(Object.entries(network).map((pair) => pair.join("="))));
  });
});

// Showing the effect of these would take an install from a mirror, so only their presence is checked.
it.each(["JULIA_PKG_SERVER", "MAMBA_CHANNEL_ALIAS", "CONDA_CHANNEL_ALIAS"])(
  "the lab's source names %s",
  (name) => {
    const search = ["-rlw", "--include=*.ts", "--exclude=*.test.ts", name, "packages/lab/src"];
    expect(execFileSync("grep", search, { encoding: "utf8" })).not.toBe("");
  },
);
