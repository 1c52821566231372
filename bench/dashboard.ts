// The size of each page's first load, and how long the largest pages take to draw.
// Usage: npx tsx bench/dashboard.ts [BUNDLE.js]...
import { setTimeout as sleep } from "node:timers/promises";
import { median, sum } from "d3-array";
import { Dashboard, FAULT, slowdown, storeJob, storeWatch } from "../test/dashboard/fixture/index.ts";
import { forEachBundle } from "./bundles.ts";

const MAX_KILOBYTES = 250;
const MAX_MILLISECONDS = 1000;
const ROUNDS = 7;

let dashboard: Dashboard;

/** Loads a page with an empty cache, until `selector` is painted. */
async function load(path: string, selector: string) {
  const page = await dashboard.tab();
  await page.addInitScript(`window.drawn = new Promise((resolve) => {
    const look = () => document.querySelector(${JSON.stringify(selector)})
      ? setTimeout(() => resolve(performance.now()))
      : requestAnimationFrame(look);
    requestAnimationFrame(look);
  })`);
  // The browser is still ending the last tab's process and starting this one's.
  await sleep(1000);
  await page.goto(path);
  const milliseconds: number = await page.evaluate("drawn");
  await page.evaluate("document.fonts.ready");
  const loaded: string[] = await page.evaluate(
    "performance.getEntriesByType('resource').map(({ name }) => name)",
  );
  await dashboard.closeTabs();
  return {
    milliseconds,
    files: [dashboard.service.url + path, ...new Set(loaded.filter((url) => url.includes("/assets/")))],
  };
}

/** Over plain HTTP a browser asks only for gzip, so that counts, though Brotli is smaller. */
async function gzipKilobytes(files: string[]): Promise<number> {
  const answers = await Promise.all(
    files.map((url) => fetch(url, { method: "HEAD", headers: { "accept-encoding": "gzip" } })),
  );
  return sum(answers, ({ headers }) => Number(headers.get("content-length"))) / 1000;
}

function report(line: string, met: boolean): void {
  console.log(`${line}: ${met ? "met" : "MISSED"}`);
  if (!met) process.exitCode = 1;
}

await forEachBundle(async () => {
  dashboard = await Dashboard.start("--no-worker");
  try {
    const store = await dashboard.service.store();
    const fault = await storeJob(store, FAULT);
    const small = await storeJob(store, slowdown(10, 2));
    const large = await storeJob(store, slowdown(200, 10));
    await storeWatch(store, "short", 100, small);
    await storeWatch(store, "long", 10_000, large);

    for (const [name, path, selector] of [
      ["jobs", "/", "table"],
      ["a job", `/jobs/${fault}`, ".listing"],
      ["a watch", "/watches/short", ".dots"],
      ["submit", "/submit", "form"],
    ] as const) {
      const size = await gzipKilobytes((await load(path, selector)).files);
      report(
        `First load of ${name}, fonts included: ${size.toFixed(0)} KB of at most ${MAX_KILOBYTES}`,
        size <= MAX_KILOBYTES,
      );
    }

    for (const [name, path, smallName, smallPath] of [
      ["A job of 2,000 trials", `/jobs/${large}`, "20", `/jobs/${small}`],
      ["A series of 10,000 points", "/watches/long", "100", "/watches/short"],
    ] as const) {
      const rounds = [];
      for (let round = 0; round < ROUNDS; round++) {
        rounds.push({ large: await load(path, ".dots"), small: await load(smallPath, ".dots") });
      }
      const time = median(rounds, ({ large }) => large.milliseconds) ?? Number.NaN;
      const base = median(rounds, ({ small }) => small.milliseconds) ?? Number.NaN;
      report(
        `${name}: ${time.toFixed(0)} ms of at most ${MAX_MILLISECONDS}, ${(time / base).toFixed(1)} times one of ${smallName}`,
        time < MAX_MILLISECONDS,
      );
    }
  } finally {
    await dashboard.close();
  }
});
