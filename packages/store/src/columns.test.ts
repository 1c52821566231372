import { expect, it } from "vitest";
import { verdictColumns } from "./columns.ts";

const HASH = "ab".repeat(20);
const change = (kind, to, more = {}) => ({
  kind,
  from: "old",
  to,
  suspects: [to],
  confidence: 0.99,
  ...more,
});
const ofCommits = { sides: { from: { commit: "old" }, to: { commit: HASH } } };

it.each([
  ["a release", [change("regression", "12.4")], "12.4"],
  [
    "the regression, where a fix comes before it",
    [change("fix", "12.1"), change("regression", "12.6")],
    "12.6",
  ],
  ["a commit that the verdict names", [change("regression", HASH, { ...ofCommits, commit: HASH })], HASH],
  [
    "not the first bad one of a list of commits",
    [change("regression", HASH, { ...ofCommits, suspects: ["left out", HASH] })],
    null,
  ],
  ["not one of several suspects", [change("regression", "12.4", { suspects: ["12.2", "12.4"] })], null],
])("the culprit in a list of jobs is %s", (_, changes, culprit) => {
  expect(verdictColumns({ kind: "regression", summary: "", changes, notes: [] }).culprit).toBe(culprit);
});
