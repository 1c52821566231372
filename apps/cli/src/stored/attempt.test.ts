import { appendFileSync, mkdtempSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseRequest } from "@cubisect/model";
import { afterAll, expect, it, vi } from "vitest";
import { Attempt } from "./attempt.ts";
import { readJson, replaceJson } from "./format.ts";
import { findJob } from "./stored-job.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, appendFileSync: vi.fn(fs.appendFileSync) };
});
vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });

const home = mkdtempSync(join(tmpdir(), "cubisect-test-"));
afterAll(() => rmSync(home, { recursive: true }));

const request = parseRequest({ kind: "run", files: { "check.sh": "true" } });
const begin = (warn = () => {}) => Attempt.first(home, { request, hardware: "", warn });
const trial = (number, outcome = "pass") => ({ type: "trial", trial: { number, outcome } });

it("a disk that fills in the middle of a line loses no trial once it has room again", () => {
  const warn = vi.fn();
  const attempt = begin(warn);
  const outcomes = () =>
    findJob(home, attempt.header.id)
      .trials()
      .map(({ outcome }) => outcome);
  attempt.report(trial(1));
  const append = appendFileSync.getMockImplementation();
  const fill = (file, text) => {
    append(file, text.slice(0, 9));
    throw Object.assign(new Error("full"), { code: "ENOSPC" });
  };
  appendFileSync.mockImplementationOnce(fill).mockImplementationOnce(fill);
  attempt.report(trial(2));
  attempt.report(trial(1, "fail"));
  expect(outcomes()).toEqual(["pass"]);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("the disk is full")]]);

  vi.advanceTimersByTime(1000);
  expect(outcomes()).toEqual(["fail", "pass"]);
});

it("a process on another machine counts as alive while its heartbeat is fresh, and stops once it is replaced", () => {
  const attempt = begin();
  const job = findJob(home, attempt.header.id);
  const file = join(job.folder, "1/attempt.json");
  replaceJson(file, { ...readJson(file), process: { host: "node7", space: "another", pid: 1 } });
  expect(job.attempt().state).toBe("running");
  utimesSync(file, 0, 0);
  const last = job.attempt();
  expect(last.state).toBe("failed");

  const start = { request, hardware: "", warn: () => {} };
  Attempt.after(job, last, start);
  expect(() => Attempt.after(job, last, start)).toThrow("Another process has just resumed");
  vi.advanceTimersByTime(1000);
  expect(attempt.cancelled.aborted).toBe(true);
});
