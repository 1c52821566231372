import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { patchFor, sleeper } from "../service/fixture/index.ts";
import { Dashboard, flawsOf, signIn } from "./fixture/index.ts";

let dashboard: Dashboard;
beforeAll(async () => {
  dashboard = await Dashboard.start();
});
afterEach(async () => expect(await dashboard.closeTabs()).toEqual([]));
afterAll(() => dashboard?.close());

const SCRIPT = `[ "$(cat number)" -lt 5 ] || { printf '\\033[31m<img src=x> is too many\\n' >&2; exit 1; }\n`;
const verdictOf = (page) => page.getByRole("region", { name: "Verdict" });
/** The browser logs every request that is refused, or finds no server. */
const forgive = (pattern) =>
  dashboard.errors.push(...dashboard.errors.splice(0).filter((error) => !pattern.test(error)));

it("takes a pasted script to its verdict, its evidence and its duplicate", async () => {
  const { repo, commits } = dashboard.history;
  const page = await dashboard.open("/", { permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByRole("link", { name: "Start the first job" }).click();
  await page.getByLabel("Read the text as").selectOption("repro.sh");
  await page.getByRole("textbox", { name: "Report or code" }).fill(SCRIPT);
  await page.getByLabel("Repository", { exact: true }).fill(repo);
  await page.getByRole("button", { name: "Start" }).click();

  await signIn(page, "not-a-token");
  await page.getByText("That token is not known here").waitFor();
  expect(await flawsOf(page)).toEqual([]);
  await signIn(page);
  await page.getByRole("alert").getByText("--repo needs --commits").waitFor();
  forgive(/status of 40[01]/);
  await page.getByLabel("Commits").fill(`${commits[0]}..main`);
  await page.getByRole("button", { name: "Start" }).click();

  await verdictOf(page).getByText("Regression").waitFor();
  expect(await verdictOf(page).textContent()).toContain(commits[5].slice(0, 8));
  const search = page.getByRole("region", { name: "Commit search" });
  await search.getByRole("button", { name: commits[5].slice(0, 8) }).click();
  await page.getByRole("region", { name: "Trials" }).getByRole("button", { name: /Fail/ }).first().click();
  expect(await page.getByRole("group", { name: "Standard error" }).textContent()).toBe(
    "<img src=x> is too many\n",
  );
  expect(await flawsOf(page)).toEqual([]);

  const copied = async (name) => {
    const button = page.getByRole("button", { name });
    // The button says "Copied" for a moment only, so the page itself watches for that.
    const watch = await button.evaluateHandle((element) => ({
      seen: new Promise((resolve) => {
        const look = () => element.textContent.includes("Copied") && resolve();
        new MutationObserver(look).observe(element, { subtree: true, childList: true, characterData: true });
      }),
    }));
    await button.click();
    await watch.evaluate(({ seen }) => seen);
    return page.evaluate("navigator.clipboard.readText()");
  };
  expect(await copied("Copy command")).toBe(
    `cubisect bisect repro.sh --repo ${repo} --commits ${commits[0]}..main`,
  );
  const first = new URL(page.url()).pathname;
  expect(await copied("Copy Markdown")).toContain(dashboard.service.url + first);

  await page.getByRole("link", { name: "Run again" }).click();
  await page.getByLabel("Commits").fill(`${commits[3]}..main`);
  await page.getByText("More options").click();
  await page.getByLabel("variables").fill("MODE=a b");
  await page
    .getByLabel("standard input")
    .setInputFiles({ name: "in.txt", mimeType: "text/plain", buffer: Buffer.from("1") });
  await page.getByRole("button", { name: "Remove in.txt" }).waitFor();
  await page.getByRole("button", { name: "Start" }).click();
  expect(await copied("Copy command")).toContain("--env 'MODE=a b' --stdin in.txt");
  const related = page.getByRole("region", { name: "Related jobs" });
  expect(await related.getByRole("link").getAttribute("href")).toBe(first);
  expect(await related.textContent()).toContain("Same culprit");
});

it("starts a project's own build with no reproducer, shows its patches, and runs it again whole", async () => {
  const { repo, commits } = dashboard.history;
  const page = await dashboard.open("/submit");
  await page.getByLabel("Repository", { exact: true }).fill(repo);
  await page.getByLabel("Commits").fill(`${commits[4]}..main`);
  await page.getByText("The project's own build and tests").click();
  await page.getByLabel("Build command").fill("cp number built\ntrue");
  await page.getByLabel("Test command").fill("[ $(cat built) -lt 6 ]");
  const patch = { name: "pad.patch", mimeType: "text/plain", buffer: Buffer.from(patchFor(7)) };
  await page.getByLabel("Patches").setInputFiles(patch);
  await page.getByRole("button", { name: "Remove pad.patch" }).waitFor();
  await page.getByText("More options").click();
  await page.getByLabel("Narrow down").uncheck();
  await page.getByRole("button", { name: "Start" }).click();
  await signIn(page);

  await verdictOf(page).getByText("Regression").waitFor();
  forgive(/status of 401/);
  const trials = page.getByRole("region", { name: "Trials" });
  const trialAt = (at) => trials.getByRole("button", { name: commits[at].slice(0, 8) }).first();
  expect(await trialAt(4).textContent()).toContain("pad.patch did not apply");
  await trialAt(7).click();
  await trials.getByText("pad.patch applied").waitFor();
  expect(await flawsOf(page)).toEqual([]);

  const requestShown = async () => (await dashboard.service.job(page.url().split(/[/?]/)[4])).request;
  const first = await requestShown();
  await page.getByRole("link", { name: "Run again" }).click();
  expect(await page.getByLabel("Build command").inputValue()).toBe("cp number built\ntrue");
  await page.getByRole("button", { name: "Start" }).click();
  await verdictOf(page).waitFor();
  expect(await requestShown()).toEqual(first);
});

it("reduces a bisection's reproducer at the press of a button", async () => {
  const id = await dashboard.service.submit(dashboard.history.failingFrom(5, "echo '<b>unrelated</b>'"));
  const page = await dashboard.open(`/jobs/${id}`);
  await page.getByRole("button", { name: "Reduce" }).click();
  await signIn(page);
  await verdictOf(page).getByText("checked afresh").waitFor();
  forgive(/status of 401/);
  const reduced = await page.getByRole("region", { name: "Reduced reproducer" }).textContent();
  expect(reduced).toContain("too many");
  expect(reduced).not.toContain("unrelated");
  expect(await flawsOf(page)).toEqual([]);
});

it("fills the form from a dropped report, and offers the toolkits that exist", async () => {
  const report =
    "Works with CUDA 12.2, fails with CUDA 12.4.\r\n\r\n```cuda\r\n__global__ void k() {}\r\nint main() { k<<<1, 1>>>(); }\r\n```\r\n";
  const page = await dashboard.open("/submit");
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "issue.md"));
    return transfer;
  }, report);
  await page.getByRole("textbox", { name: "Report or code" }).dispatchEvent("drop", { dataTransfer });
  expect(await page.getByLabel(/^The text of/).inputValue()).toMatch(/^__global__ void k/);
  const toolkit = page.getByLabel("CUDA toolkit", { exact: true });
  expect(await toolkit.inputValue()).toBe("12.2..12.4");
  await page.getByLabel("CUDA toolkit: To").selectOption("12.6.85");
  expect(await toolkit.inputValue()).toBe("12.2..12.6.85");
});

it("lists a new job live, says why it waits, filters by the URL, and cancels it", async () => {
  const page = await dashboard.open("/?state=queued");
  await page.getByText("No job matches").waitFor();
  await dashboard.service.submit({ kind: "run", files: { "picky.sh": "true" }, gpu: "sm_35" });
  const row = page.getByRole("row", { name: /picky\.sh/ });
  await row.getByText(/No worker .* sm_35/).waitFor();
  expect(await row.textContent()).toContain("Queued #1");

  await page.keyboard.press("/");
  await page.keyboard.type("no such words");
  await page.waitForURL(({ search }) => search === "?state=queued&q=no+such+words");
  await page.getByText("No job matches").waitFor();
  await page.getByRole("searchbox").fill("PICKY");
  await row.getByRole("link").press("Enter");

  await page.getByRole("button", { name: "Cancel" }).click();
  await signIn(page);
  await verdictOf(page).getByText("Cancelled").waitFor();
});

it("shows the search as it narrows, and picks up again after the service restarts", async () => {
  const { service, history } = dashboard;
  // The culprit's trials wait to be released, so the search stays open however late the page comes.
  const { command, release } = sleeper();
  const id = await service.submit(
    history.failingFrom(3, `[ "$(cat number)" != 3 ] || { ${command}; } 2>/dev/null`),
  );
  const page = await dashboard.open(`/jobs/${id}`);
  await page
    .getByRole("region", { name: "Commit search" })
    .getByText(/^\d+%$/)
    .first()
    .waitFor();
  await service.server.stop();
  await page.getByText("Connection lost").waitFor();
  await service.serve();
  await page.getByText("Connection lost").waitFor({ state: "detached" });
  const { trials } = await service.job(id, ({ finishedAt }) => finishedAt || release());
  await verdictOf(page).getByText("Regression").waitFor();
  await page.getByRole("button", { name: "Cancel" }).waitFor({ state: "detached" });
  expect(await page.getByText("Connection lost").count()).toBe(0);
  await page.getByRole("region", { name: "Trials" }).getByText(`${trials.length}`, { exact: true }).waitFor();
  forgive(/net::ERR_|status of 503/);
});

it("keeps the page, and what was typed into it, on signing out", async () => {
  const page = await dashboard.open("/submit");
  const text = page.getByRole("textbox", { name: "Report or code" });
  await text.fill(SCRIPT);
  await page.getByRole("button", { name: "Sign in" }).click();
  await signIn(page);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("button", { name: "Sign in" }).waitFor();
  expect(await text.count()).toBe(1);
  expect(await text.inputValue()).toBe(SCRIPT);
});
