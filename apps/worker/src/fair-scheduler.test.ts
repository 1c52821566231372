import { expect, it } from "vitest";
import { FairScheduler } from "./fair-scheduler.ts";

/** `ann/1` is a task of Ann's job 1. */
const task = (name, more = {}) => ({
  id: name,
  submitter: name.split("/")[0],
  jobId: name,
  crashes: 0,
  workerId: null,
  ...more,
});

/** The order in which a worker with one slot does these tasks. */
function order(...names) {
  const scheduler = new FairScheduler();
  const tasks = names.map((name) => task(name));
  return names.map(() => {
    const [next] = tasks.splice(tasks.indexOf(scheduler.next(tasks, "here")), 1);
    scheduler.took(next);
    return next.id;
  });
}

it("a long job does not starve a short one", () => {
  expect(order("ann/1", "ann/1", "ann/1", "ann/2")).toEqual(["ann/1", "ann/2", "ann/1", "ann/1"]);
});

it("a submitter with many jobs does not starve another", () => {
  expect(order("ann/1", "ann/2", "ann/3", "ben/1", "ben/1")).toEqual([
    "ann/1",
    "ben/1",
    "ann/2",
    "ben/1",
    "ann/3",
  ]);
});

it("trials under way on other workers count", () => {
  const tasks = [task("ann/1", { workerId: "there" }), task("ann/2"), task("ben/1")];
  expect(new FairScheduler().next(tasks, "here").id).toBe("ben/1");
});

it("two jobs that may be killing workers do not share one", () => {
  const tasks = [task("ann/1", { workerId: "here", crashes: 2 }), task("ben/1", { crashes: 2 })];
  expect(new FairScheduler().next(tasks, "here")).toBeUndefined();
  expect(new FairScheduler().next(tasks, "there").id).toBe("ben/1");
});
