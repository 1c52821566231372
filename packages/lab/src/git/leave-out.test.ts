import { expect, it } from "vitest";
import { lastSecondOf } from "./dates.ts";
import { leaveOut } from "./leave-out.ts";

/** "c:ab" is a commit c with the parents a and b. After a slash come the commits that are left out before it. */
function without(graph, gone) {
  const commits = graph.split(" ").map((commit) => commit.split(":"));
  const ids = commits.map(([id]) => id);
  const candidates = commits.map(([id, parents = ""]) => ({
    id,
    parents: [...parents].map((one) => ids.indexOf(one)),
  }));
  const rest = leaveOut({ kind: "commit", name: "commit", candidates, oldEnd: 0 }, (at) =>
    gone.includes(ids[at]),
  ).candidates;
  return rest
    .map(
      ({ id, parents, leftOut }) =>
        `${id}:${parents.map((at) => rest[at].id).join("")}${leftOut ? `/${leftOut.join("")}` : ""}`,
    )
    .join(" ");
}

it.each([
  ["a stretch", "a b:a c:b d:c e:d", "bc", "a: d:a/bc e:d"],
  ["a merge", "a b:a c:a m:bc e:m", "m", "a: b:a c:a e:bc/m"],
  ["a whole side branch", "a b:a s:a t:s m:bt", "st", "a: b:a m:b/st"],
  ["the commit that two branches left from", "a f:a b:f c:f m:bc", "f", "a: b:a/f c:a/f m:bc"],
  ["a side branch and its start", "a f:a b:f s:f m:bs", "fs", "a: b:a/f m:b/s"],
])("leaving out %s keeps every commit a suspect of the first that contains it", (_, graph, gone, rest) => {
  expect(without(graph, gone)).toBe(rest);
});

it.each([
  ["2025-03-01", true, "2025-02-28T23:59:59"],
  ["2025-03-01", false, "2025-03-01T23:59:59"],
  ["2025-03-01 14:00", true, "2025-03-01T14:00:00"],
  ["2025-03-01T14:00:30+0200", false, "2025-03-01T12:00:30"],
])("%s, as the old end: %s, goes up to %s", (date, isOldEnd, last) => {
  expect(new Date(lastSecondOf(date, isOldEnd) * 1000).toISOString()).toBe(`${last}.000Z`);
});

it.each(["2025-02-30", "2025-13-01", "2025-01-01T25:00"])("%s is no date", (date) => {
  expect(() => lastSecondOf(date, false)).toThrow("is not a date");
});
