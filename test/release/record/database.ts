import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { wheel } from "../../cli/fixture/python.ts";
import { TestService, until } from "../../service/fixture/index.ts";
import { COUNTER, GIT_HOST, Repositories } from "../fixture/repositories.ts";

const NEVER = "0 0 29 2 *";
const TOOLKITS = "12.9.86,13.0.88";

const script = (text: string) => ({ files: { "check.sh": `${text}\n` } });
const counting = (text: string, commits = "c0..c7") => ({
  ...script(`n=$(cat number)\n${text}`),
  repo: COUNTER,
  commits,
});
const below = (limit: number) => `[ $n -lt ${limit} ] || { echo "too many" >&2; exit 1; }`;
const cost = (expression: string) => ({
  ...counting(`echo "cubisect-metric cost=$((${expression}))"`),
  metric: "cost",
});

/** Has the release's service do every kind of work, and saves its backup, its answers and its OpenAPI document. */
export async function recordDatabase(launcher: string[], scratch: string, out: string): Promise<void> {
  const repositories = new Repositories(join(scratch, "repositories"));
  const registry = join(scratch, "index");
  const service = await TestService.prepare({
    ...repositories.env,
    CUBISECT_REPOS: GIT_HOST,
    CUBISECT_REGISTRIES: registry,
    // The killed worker's job must still count as running when the backup is taken.
    CUBISECT_LEASE_SECONDS: "600",
  });
  service.launcher = launcher;
  try {
    repositories.counter();
    makeKernels(repositories);
    makePackages(repositories, registry);
    await service.serve("--no-worker");
    const worker = await service.addWorker();
    const tokens = await makeTokens(service);

    const jobs: Record<string, string> = {};
    for (const [name, body] of Object.entries(endedJobs(registry))) {
      jobs[name] = await service.submit(body, tokens.submitter);
    }
    await makeWatches(service, repositories);
    await until(async () => {
      const { items } = (await service.call("/api/v1/jobs?limit=200")).body;
      return items.every(({ state }) => state !== "queued" && state !== "running");
    }, 900);

    jobs.cancelled = await service.submit({ kind: "run", ...script("sleep 200") }, tokens.submitter);
    await service.job(jobs.cancelled, ({ state }) => state === "running");
    await service.call(`/api/v1/jobs/${jobs.cancelled}/cancel`, { method: "POST" });

    jobs.interrupted = await service.submit(counting(`sleep 0.3\n${below(11)}`, "c0..c15"), tokens.submitter);
    await service.job(jobs.interrupted, ({ trials }) => trials.length >= 3);
    await worker.stop("SIGKILL");

    const queued = { body: counting(below(6), "c0..c15"), headers: { "idempotency-key": "nightly-1" } };
    jobs.queued = (await service.call("/api/v1/jobs", { ...queued, token: tokens.submitter })).body.id;

    const save = (name: string, value: unknown) =>
      writeFileSync(join(out, name), JSON.stringify(value, null, 2));
    const listed = service.command(["token", "list", "--json"]);
    await listed.status;
    save("database.json", { jobs, tokens, tokenList: JSON.parse(listed.stdout), queuedRequest: queued });
    writeFileSync(
      join(out, "openapi.json.gz"),
      gzipSync(JSON.stringify((await service.call("/openapi.json")).body)),
    );
    writeFileSync(join(out, "answers.jsonl"), await answersOf(service, jobs));
    if (await service.command(["backup", join(out, "database.dump")]).status) throw new Error(service.log);
  } finally {
    await service.close();
  }
}

function endedJobs(registry: string): Record<string, object> {
  const python = (text: string, range: string) => ({
    files: { "mwe.py": `${text}\n` },
    package: [range],
    registry,
  });
  return {
    component: {
      files: { "clock-rate.cu": readFileSync("examples/clock-rate.cu", "utf8") },
      toolkit: TOOLKITS,
      buildOnly: true,
    },
    components: {
      ...script(`echo CUDART_VERSION > version.cu
if nvcc -E version.cu | tail -1 | grep -q ^13 || ptxas --version | grep -q 'release 13'; then exit 1; fi`),
      toolkit: TOOLKITS,
    },
    kernels: {
      files: {
        "sum.cu":
          "#include <width.h>\n__global__ void sum(float* x) {\n  float kept[WIDTH];\n" +
          "  for (int i = 0; i < WIDTH; i++) kept[i] = x[i * 32];\n  __syncthreads();\n" +
          "  for (int i = 0; i < WIDTH; i++) x[i] = kept[WIDTH - 1 - i];\n}\n",
      },
      repo: `${GIT_HOST}/kernels`,
      commits: "c0..c1",
      toolkit: "13.0.88",
      metric: "registers",
    },
    "commit of a package": python("import tiles\nassert tiles.SIZE == 1", "pypi:tiles@1..2"),
    "suspect commits of a package": python("import tiles\nassert tiles.SIZE < 3", "pypi:tiles@2..3"),
    dependency: python("import plot\nassert plot.WIDTH == 10", "pypi:plot@1..2"),
    hunks: counting(below(5)),
    fix: counting("[ $n -ge 3 ]"),
    "came and went": { ...counting("[ $n -lt 2 ] || [ $n -ge 6 ]"), drill: false },
    suspects: counting(`[ $n != 3 ] && [ $n != 4 ] || exit 125\n${below(4)}`),
    flaky: {
      ...counting(`[ $(od -An -N1 -tu1 /dev/urandom) -lt 100 ] || ${below(2)}`, "c0..c3"),
      drill: false,
    },
    "always fails": counting(below(0), "c0..c2"),
    "never fails": { ...counting("true", "c0..c1"), confidence: 0.8 },
    inconclusive: { ...counting(below(9), "c0..c15"), maxTrials: 4 },
    "metric regression": { ...cost("n < 2 ? 100 : 150"), commits: "c0..c3" },
    "metric fix": { ...cost("n < 1 ? 100 : 150"), commits: "c0..c1", higherIsBetter: true, drill: false },
    "metric drift": { ...cost("1000 + 4 * n"), drill: false },
    "metric without a change": { ...cost("100"), commits: "c0..c1" },
    "metric sweep": { ...cost("n < 1 ? 100 : 150"), kind: "sweep", commits: "c0..c1" },
    "metric run": { ...cost("100"), kind: "run", commits: "c0" },
    sweep: {
      ...counting(`[ "$1" = fast ] || exit 0\n${below(2)}`, "c0..c2"),
      kind: "sweep",
      flags: ["slow", "fast"],
    },
    "run that passes": { kind: "run", ...script(String.raw`printf '<b>naïve</b> \0 done\n'`) },
    "run that is killed": { kind: "run", ...script("kill -SEGV $$") },
    "run that hangs": { kind: "run", ...script("sleep 200"), timeout: 1 },
    "run that cannot be tested": { kind: "run", ...script("exit 125") },
    failed: counting("true", "c0..missing"),
  };
}

function makeKernels(repositories: Repositories): void {
  repositories.commit(
    "kernels",
    [2, 48].map((width) => ({ "include/width.h": `#define WIDTH ${width}\n` })),
  );
}

function makePackages(repositories: Repositories, index: string): void {
  mkdirSync(index);
  const put = (name: string, version: string, code: string, ...metadata: string[]) =>
    wheel(index, {
      name,
      version,
      files: { [`${name}.py`]: code },
      metadata,
    });
  const commits = repositories.commit("tiles", [
    { "tiles.py": "SIZE = 1\n", "pyproject.toml": '[project]\nname = "tiles"\nversion = "1"\n' },
    { "tiles.py": "SIZE = 2\n" },
    { "NOTES.md": "Release 2\n" },
    { "tiles.py": "SIZE = (\n" },
    { "tiles.py": "SIZE = 3\n" },
  ]);
  for (const version of [1, 2, 3]) {
    repositories.tag("tiles", `v${version}`, commits[2 * version - 2]);
    put("tiles", `${version}`, `SIZE = ${version}\n`, `Project-URL: Source, ${GIT_HOST}/tiles`);
    put("scale", `${version}`, `FACTOR = ${version}\n`);
    put(
      "plot",
      `${version}`,
      "import scale\nWIDTH = 10 * scale.FACTOR\n",
      `Requires-Dist: scale==${version}`,
    );
  }
}

async function makeTokens(service: TestService): Promise<Record<string, string>> {
  const roles = { reader: "reader", submitter: "submitter", admin: "admin", revoked: "admin" };
  const tokens = await Promise.all(
    Object.entries(roles).map(async ([name, role]) => [
      name,
      await service.command(["token", "create", `old-${name}`, "--role", role]).printed(/(\S+)\n/),
    ]),
  );
  await service.command(["token", "revoke", "old-revoked"]).status;
  return Object.fromEntries(tokens);
}

/** One watch begins to fail and the other slows down. The second is paused, and its alert acknowledged. */
async function makeWatches(service: TestService, repositories: Repositories): Promise<void> {
  const { db } = await service.store();
  const reviewed = () => until(async () => (await db.point.count({ where: { open: true } })) === 0, 900);
  const post = (path: string, body?: object) => service.call(`/api/v1/${path}`, { method: "POST", body });
  const common = { follow: "branch:main", schedule: NEVER, repo: `${GIT_HOST}/watched`, drill: false };

  repositories.commit("watched", [{ value: "100\n" }]);
  await post("watches", { ...common, name: "failing", ...script('[ "$(cat value)" -lt 200 ]') });
  await post("watches", {
    ...common,
    name: "slowing",
    ...script('echo "cubisect-metric cost=$(cat value)"'),
    metric: "cost",
  });
  await reviewed();
  repositories.commit("watched", [{ value: "200\n" }, { notes: "More\n" }]);
  await Promise.all([post("watches/failing/run"), post("watches/slowing/run")]);
  await reviewed();
  const [alert] = (await service.call("/api/v1/alerts?watch=slowing")).body.items;
  await post(`alerts/${alert.id}/acknowledge`);
  await service.call("/api/v1/watches/slowing", { method: "PATCH", body: { paused: true } });
}

async function answersOf(service: TestService, jobs: Record<string, string>): Promise<string> {
  const { items } = (await service.call("/api/v1/jobs?limit=200")).body;
  const filters = ["q=clock-rate", "state=cancelled", "kind=sweep", "verdict=fix", "origin=watch"];
  const paths = [
    ...["limit=200", "submitter=old-submitter&state=done&limit=3", ...filters].map(
      (query) => `jobs?${query}`,
    ),
    ...items.map(({ id }) => `jobs/${id}`),
    `jobs/${jobs["run that passes"]}?output=false`,
    `jobs/${jobs.component}/trials/1`,
    `jobs/${jobs["always fails"]}/related`,
    "watches",
    ...["failing", "slowing"].flatMap((name) => [`watches/${name}`, `watches/${name}/points`]),
    "alerts",
    "alerts?acknowledged=false",
  ];
  const lines = paths.map(async (route) => {
    const path = `/api/v1/${route}`;
    const { status, body } = await service.call(path);
    if (status !== 200) throw new Error(`${path} was answered with ${status}.`);
    return `${JSON.stringify({ path, body })}\n`;
  });
  return (await Promise.all(lines)).join("");
}
