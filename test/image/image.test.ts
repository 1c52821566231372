import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { fillRoot } from "../../packages/runner/src/testing/images.ts";
import { cli, folders, job } from "../cli/fixture/cli.ts";
import { StandIn } from "../github/fixture/stand-in.ts";
import { TestService, until } from "../service/fixture/index.ts";
import { PASSWORD, startRegistry } from "./fixture/registry.ts";

const folder = folders();
const registry = await startRegistry(folder);
const { host, env, push, layer } = registry;
const APP = `${host}/team/app`;

// It has a shell, but no bash and no Python. It differs from any that an earlier run of the tests has cached.
const base = join(folder(), "base.tar.gz");
execFileSync("tar", ["-czf", base, "-C", fillRoot(folder(), ["sh"], { id: randomUUID() }), "."]);

const release = (number) =>
  layer({
    "opt/app/bin/lanes": `#!/bin/sh\necho ${number < 10 ? 32 : 31} # ${randomUUID()}\n`,
    "var/lib/dpkg/status": [
      `Package: libwarp\nStatus: install ok installed\nVersion: 1:${number}-1\n`,
      "Package: libc6\nStatus: install ok installed\nVersion: 2.36\n",
      `Package: removed\nStatus: deinstall ok config-files\nVersion: ${number}\n`,
    ].join("\n"),
    [`usr/lib/python3/dist-packages/Warp_Lanes-0.${number}.dist-info/METADATA`]: `Name: Warp_Lanes\nVersion: 0.${number}\n`,
    ...(number >= 10 && { "opt/conda/conda-meta/cuda-cudart-12.4.127-h99ab3db_0.json": "{}" }),
  });
const VARIABLES = { PATH: "/opt/app/bin:/bin", WANTED: "32" };
for (const number of [8, 9, 10, 11])
  await push(`team/app:1.${number}-py3`, [base, await release(number)], VARIABLES);
await push("team/app:1.9-py3-slim", [base]);

const SCRIPT = '[ "$(lanes)" = "$WANTED" ] || { echo "a warp has $(lanes) lanes" >&2; exit 1; }\n';
const scriptOf = (text, name = "test.sh") => join(folder({ [name]: text }), name);
const run = (text, image, ...more) =>
  job(["run", scriptOf(text), "--image", `${host}/${image}`, ...more], env);
const printedBy = async (...words) => (await run(...words)).trials[0].observation.stdout;
const FEW_RUNS = "--confidence=0.6";
const MOVED = [
  { name: "conda:cuda-cudart", from: null, to: "12.4.127" },
  { name: "pypi:warp-lanes", from: "0.9", to: "0.10" },
  { name: "deb:libwarp", from: "1:9-1", to: "1:10-1" },
];
const CHANGE = { from: "1.9-py3", to: "1.10-py3", suspects: ["1.10-py3"], dependencies: MOVED };

it("a bisection names the tag and the packages that differ, and fetches each layer once", async () => {
  registry.downloads.length = 0;
  const { verdict } = await job(
    ["bisect", scriptOf(SCRIPT), "--image", `${APP}:1.8-py3..1.11-py3`, FEW_RUNS],
    env,
  );
  expect(verdict).toMatchObject({ kind: "regression", changes: [CHANGE] });
  expect(verdict.summary).toMatch(/^It works with image 1.9-py3, and fails from image 1.10-py3: .*31 lanes/);
  expect(registry.downloads.length).toBeGreaterThan(0);
  expect(registry.downloads).toEqual([...new Set(registry.downloads)]);
});

it("a sweep lists them too, and an offline one needs no registry", async () => {
  const words = ["sweep", scriptOf(SCRIPT), "--image", `${APP}:1.9-py3,1.10-py3`, FEW_RUNS];
  expect((await job(words, env)).verdict.changes).toMatchObject([CHANGE]);
  const { stdout } = await cli([...words, "--offline"], { DOCKER_CONFIG: folder() });
  expect(stdout).toMatch(/Packages +conda:cuda-cudart none → 12.4.127\n +pypi:warp-lanes 0.9 → 0.10\n/);
});

it("a run has the image's files and variables, and neither the host's programs nor its login", async () => {
  const text = `echo $PATH $WANTED; command -v python3 g++ bash; echo /usr/*; set >&2; echo ${env.DOCKER_CONFIG}/*`;
  const { trials } = await run(text, "team/app:1.8-py3");
  expect(trials[0].observation.stdout).toBe(`/opt/app/bin:/bin 32\n/usr/lib\n${env.DOCKER_CONFIG}/*\n`);
  expect(trials[0].observation.stderr).not.toMatch(new RegExp(`DOCKER_CONFIG|${PASSWORD}`));
});

it.each([
  ["repro.py", "print(1)\n", /has no python3/],
  ["repro.cpp", "int main() {}\n", /has no g\+\+/],
  ["test.sh", "if [[ 1 == 1 ]]; then exit 1; fi\n", /has no bash/],
])("%s is untestable in an image that lacks what it needs", async (name, text, reason) => {
  const { trials } = await job(["run", scriptOf(text, name), "--image", `${APP}:1.8-py3`], env);
  expect(trials).toMatchObject([{ outcome: "untestable", reason: expect.stringMatching(reason) }]);
});

it("a layer removes and replaces what the layers below it hold", async () => {
  const lower = await layer({
    "d/gone": "",
    "d/old/file": "",
    "d/emptied/file": "",
    "d/now-file/file": "",
    "d/now-folder": "",
    "d/first": "linked\n",
    "d/second": { type: "link", linkname: "d/first" },
    "d/closed": { type: "directory", mode: 0 },
    "d/closed/file": "",
    "dev/null": { type: "character-device", devmajor: 1, devminor: 3 },
  });
  const upper = await layer({
    "d/.wh.gone": "",
    "d/.wh.old": "",
    "d/.wh.first": "",
    "d/emptied/new": "",
    "d/emptied/.wh..wh..opq": "",
    "d/now-file": "",
    "d/now-folder/file": "",
  });
  await push("layers:1", [base, lower, upper, await layer({ "d/old/again": "" })]);
  expect(await printedBy("cd /d; read text < second; echo $text * */* .wh* */.wh*", "layers:1")).toBe(
    "linked closed emptied now-file now-folder old second closed/file emptied/new now-folder/file old/again .wh* */.wh*\n",
  );
});

it("a layer cannot write or remove anything outside its folder", async () => {
  const outside = folder({ kept: "" });
  const link = { out: { type: "symlink", linkname: outside } };
  const images = {
    dots: [{ [`${"../".repeat(20)}${outside}/new`]: "" }],
    absolute: [{ [`${outside}/new`]: "" }],
    "one-layer": [{ ...link, "out/new": "" }],
    "two-layers": [link, { "out/new": "", "out/.wh.kept": "" }],
    "hard-link": [{ stolen: { type: "link", linkname: `${outside}/kept` } }],
  };
  for (const [tag, layers] of Object.entries(images)) {
    await push(`odd:${tag}`, [base, ...(await Promise.all(layers.map(layer)))]);
  }
  const tags = `${host}/odd:${Object.keys(images)}`;
  const { trials } = await job(["sweep", scriptOf("true\n"), "--image", tags], env);
  expect(readdirSync(outside)).toEqual(["kept"]);
  expect(Object.fromEntries(trials.map(({ candidate, outcome }) => [candidate, outcome]))).toEqual({
    dots: "untestable",
    absolute: "pass",
    "one-layer": "untestable",
    "two-layers": "pass",
    "hard-link": "untestable",
  });
});

it("a tag that has moved gives its new image", async () => {
  for (const word of ["before", "after"]) {
    await push("moving:latest", [base, await layer({ word: `${word}\n` })]);
    expect(await printedBy("read word < /word; echo $word", "moving:latest")).toBe(`${word}\n`);
  }
});

it.each([
  ["team/app:1.7-py3", env, /has no tag 1.7-py3. The nearest is 1.8-py3/],
  ["team/lost:1", env, /There is no image .*team\/lost/],
  ["team/app:1.8-py3", { DOCKER_CONFIG: folder({ "config.json": "{}" }) }, /log in with docker login 127/],
])("%s is refused with the reason", async (image, settings, message) => {
  const { status, stderr } = await cli(["run", scriptOf("true\n"), "--image", `${host}/${image}`], settings);
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});

describe("a service", () => {
  it("pulls what its operator lists, for REST and for the bot, and nothing else", async () => {
    const github = await StandIn.start();
    const service = await TestService.start({ ...env, ...github.settings, CUBISECT_IMAGES: `${host}/team` });
    onTestFinished(() => service.close().finally(() => github.close()));
    github.hook = async ({ guid, event, signature, body }) => {
      const signed = { "x-github-delivery": guid, "x-github-event": event, "x-hub-signature-256": signature };
      const headers = { "content-type": "application/json", ...signed };
      return (await service.call("/webhooks/github", { body, token: null, headers })).status;
    };

    const files = { "test.sh": SCRIPT };
    const refused = await service.call("/api/v1/jobs", { body: { files, image: `${host}/layers:1..2` } });
    expect([refused.status, refused.body.detail]).toEqual([403, expect.stringMatching(/CUBISECT_IMAGES/)]);
    const done = await service.job(await service.submit({ kind: "run", files, image: `${APP}:1.10-py3` }));
    expect(done.verdict.summary).toMatch(/^It fails with 1.10-py3: .*31 lanes/);

    const issue = github.open(
      `It worked with CUDA 12.3, and fails with 12.4.\n\n\`\`\`sh\n#!/bin/sh\n${SCRIPT}\`\`\`\n`,
    );
    await github.comment(issue, "maintainer", `/cubisect --image ${APP}:1.9-py3..1.10-py3 ${FEW_RUNS}`);
    const isAnswer = ({ body }) => !/\*\*(Queued|Running)/.test(body);
    const { body } = await until(() => github.botComments(issue).find(isAnswer));
    expect(body).toContain("`pypi:warp-lanes`");
    expect(body).toContain(`repro.sh --image ${APP}:1.9-py3..1.10-py3 --confidence`);
  });
});
