import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { QUICK } from "../cli/fixture/cli.ts";
import { makeHistory, marking, patchFor, TestService, until } from "../service/fixture/index.ts";
import { StandIn } from "./fixture/stand-in.ts";

let github: StandIn;
let service: TestService;
let commits: string[];

const REPORT = `The count overflows since last week. cc @everyone

\`\`\`sh
#!/bin/sh
[ "$(cat number)" -lt 5 ] || { echo 'too many, @octocat </details>' >&2; exit 1; }
\`\`\`
`;

const post = ({ guid, event, signature, body }) =>
  service.call("/webhooks/github", {
    body,
    token: null,
    headers: {
      "content-type": "application/json",
      "x-github-delivery": guid,
      "x-github-event": event,
      "x-hub-signature-256": signature,
    },
  });
const answerIn = (issue) =>
  until(() => github.botComments(issue).find(({ body }) => !/\*\*(Queued|Running)/.test(body))?.body);

beforeAll(async () => {
  github = await StandIn.start();
  service = await TestService.prepare(github.settings);
  const history = makeHistory(join(service.home, "kernels"));
  commits = history.commits;
  service.env.CUBISECT_REPOS = history.repo;
  github.repository.clone_url = `file://${history.repo}`;
  github.merged[commits[5]] = 31;
  github.hook = async (delivery) => (await post(delivery)).status;
  await service.serve();
});
afterEach(() => expect(github.faults).toEqual([]));
afterAll(async () => {
  await service.close();
  github.close();
});

it("answers a command with the commit, its pull request and its lines", async () => {
  const issue = github.open(REPORT);
  const command = await github.comment(
    issue,
    "maintainer",
    `Let's see.\r\n/cubisect --commits ${commits[0]}..main ${QUICK}`,
  );
  const answer = await answerIn(issue);

  const [, id] = /<!-- cubisect job (\w+) -->/.exec(answer);
  expect(await service.job(id)).toMatchObject({
    origin: { kind: "github", label: "acme/kernels#1" },
    verdict: { kind: "regression", changes: [{ to: commits[5] }] },
  });
  expect(answer).toContain("**Regression.**");
  expect(answer).toContain(
    `\`${commits[5].slice(0, 8)}\` Count to 5 ([#31](${github.url}/acme/kernels/pull/31))`,
  );
  expect(answer).toMatch(/```diff\n[^`]*-4\n\+5\n```/);
  expect(answer).toContain("<details><summary>Versions tested");
  expect(answer).toContain(`(https://cubisect.example.org/jobs/${id})`);
  expect([...command.emoji]).toEqual(["eyes"]);
  expect(github.botComments(issue)).toHaveLength(1);
});

it("reduces the thread's reproducer", async () => {
  const issue = github.open(REPORT.replace("#!/bin/sh\n", "#!/bin/sh\necho unrelated\n"));
  await github.comment(
    issue,
    "maintainer",
    `/cubisect reduce --commits ${commits[4]},${commits[5]} ${QUICK}`,
  );
  const answer = await answerIn(issue);
  expect(answer).toContain("Reduced from 3 lines");
  expect(answer).toMatch(/```shell\n#!\/bin\/sh\n\[ .*@octocat.*\n```/);
});

it("compares a pull request with its merge base", async () => {
  const pull = { base: commits[7], mergeBase: commits[4], head: commits[6], pushedAt: github.now() };
  const script = 'echo "cubisect-metric @octocat|sort=$(cat number) ms"; echo "cubisect-metric scan=1 ms"';
  const issue = github.open(`Sorts differently.\n\n\`\`\`sh\n#!/bin/sh\n${script}\n\`\`\`\n`, { pull });
  await github.comment(issue, "maintainer", "/cubisect compare");
  const answer = await answerIn(issue);
  expect(answer).toContain("**Regression.**");
  expect(answer).toContain("| `@octocat\\|sort` | 4 ms | 6 ms | +50.0% |  | worse |");
  expect(answer).toContain("<details><summary>No change (1)");
});

it("bisects the repository's own build with the thread's patch, and shows the commands as text", async () => {
  github.config = "build: cp number built";
  const issue = github.open(`${REPORT}\npad.patch:\n\n\`\`\`diff\n${patchFor(7)}\`\`\``);
  const run = "[ $(cat built) -lt 6 ] # @octocat ``` </details>";
  await github.comment(
    issue,
    "maintainer",
    `/cubisect bisect --commits ${commits[4]}..main --run '${run}' --patch pad.patch --no-drill ${QUICK}`,
  );
  const answer = await answerIn(issue).finally(() => (github.config = undefined));

  const { request, verdict } = await service.job(/<!-- cubisect job (\w+) -->/.exec(answer)[1]);
  expect(verdict.changes).toMatchObject([{ to: commits[6] }]);
  expect([request.files, request.run, request.attachments]).toEqual([
    {},
    run,
    { "pad.patch": btoa(patchFor(7)) },
  ]);
  expect(answer).toContain(run);
  expect(answer.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/gs, "")).not.toContain("@octocat");
});

it("keeps a compiler cache for each thread", async () => {
  const seenBy = async (issue, mark) => {
    const { build, run } = marking(mark);
    await github.comment(
      issue,
      "maintainer",
      `/cubisect run --commits main --build '${build}' --run '${run}'`,
    );
    const { body } = await until(() =>
      github.botComments(issue).find(({ body }) => body.includes(`mark-${mark}`)),
    );
    return (await service.job(/<!-- cubisect job (\w+) -->/.exec(body)[1])).trials[0].observation.stdout;
  };
  const [one, other] = [github.open("It fails."), github.open("It fails too.")];
  expect([await seenBy(one, "a"), await seenBy(other, "b"), await seenBy(one, "c")]).toEqual([
    "",
    "",
    "mark-a\n",
  ]);
});

it.each([
  ["a wrong signature", { signature: `sha256=${"0".repeat(64)}` }],
  ["no signature", { signature: "" }],
  ["a body that was changed", { body: "{}" }],
])("refuses %s", async (_, change) => {
  const delivery = github.delivery("issues.opened", github.open("/cubisect help"), "maintainer");
  expect(await post({ ...delivery, ...change })).toMatchObject({
    status: 401,
    body: { detail: /signature/ },
  });
});

it("loses neither a stored delivery nor a missed one when the service is killed", async () => {
  const pull = { base: commits[7], mergeBase: commits[3], head: commits[6], pushedAt: github.now() };
  const [stored, missed] = [github.open(REPORT, { pull }), github.open("")];
  github.trouble("repos/get-collaborator-permission-level", 403, { headers: { "retry-after": "2" } });
  await github.comment(stored, "maintainer", `/cubisect --no-drill ${QUICK}`);
  await service.server.stop("SIGKILL");
  await github.comment(missed, "reporter", "/cubisect help");
  await service.serve();

  expect(await answerIn(stored)).toMatch(new RegExp(`Regression.*${commits[5].slice(0, 8)}`));
  expect(await answerIn(missed)).toContain("/cubisect cancel");
  expect([stored, missed].map((issue) => github.botComments(issue).length)).toEqual([1, 1]);
});
