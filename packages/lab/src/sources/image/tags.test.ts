import { parseRange } from "@cubisect/model";
import { expect, it } from "vitest";
import { tagsInList, tagsInSpan } from "./tags.ts";

const pick = (all, range) => tagsInSpan("app", all.split(" "), parseRange(range)).join(" ");
const MONTHLY = "24.10-py3 latest 24.01-py3 24.02-py3-igpu 24.02-py2 23.12-py3 24.02-py3 24.11-py3";

it.each([
  ["other variants are left out", MONTHLY, "24.01-py3..24.10-py3", "24.01-py3 24.02-py3 24.10-py3"],
  ["numbers are in natural order", "v10 v9 v8 v11 v9-rc1 v9.1", "v8..v10", "v8 v9 v10"],
  ["an open old end goes back to the first", MONTHLY, "..24.02-py3", "23.12-py3 24.01-py3 24.02-py3"],
  ["an open new end goes on to the last", MONTHLY, "24.02-py3..", "24.02-py3 24.10-py3 24.11-py3"],
  [
    "a number in which the ends agree is a variant",
    "12.1.0-ubuntu22.04 12.2.0-ubuntu20.04 12.2.0-ubuntu22.04 12.3.1-ubuntu22.04",
    "12.1.0-ubuntu22.04..12.3.1-ubuntu22.04",
    "12.1.0-ubuntu22.04 12.2.0-ubuntu22.04 12.3.1-ubuntu22.04",
  ],
  [
    "every part of a date moves",
    "jax-2025-01-01 jax-2024-12-31 pax-2024-12-31 jax-2024-12-01 jax-2025-02-01",
    "jax-2024-12-01..jax-2025-02-01",
    "jax-2024-12-01 jax-2024-12-31 jax-2025-01-01 jax-2025-02-01",
  ],
  [
    "a commit's hash may be anything",
    "n-0103-fedcba9 n-0102-1234567 n-0101-9ab01cd n-0102-debug",
    "n-0101-9ab01cd..n-0103-fedcba9",
    "n-0101-9ab01cd n-0102-1234567 n-0103-fedcba9",
  ],
  ["the ends may differ in length", "1.9 1.9.2 1.10 1.10.1 1", "1.9..1.10.1", "1.9 1.9.2 1.10 1.10.1"],
])("%s", (_, all, range, tags) => expect(pick(all, range)).toBe(tags));

it.each([
  [MONTHLY, "24.01-py3..latest", /not numbered alike/],
  [MONTHLY, "..latest", /not numbered alike/],
  ["sha-9ab01cd sha-fedcba9", "sha-9ab01cd..sha-fedcba9", /not numbered alike/],
  [MONTHLY, "24.10-py3..24.01-py3", /runs backwards/],
  [MONTHLY, "24.03-py3..24.10-py3", /app has no tag 24.03-py3. The nearest are 24.02-py3 and 24.10-py3\./],
])("%s has no range %s", (all, range, message) => expect(() => pick(all, range)).toThrow(message));

it("a list keeps its order, and knows what it leaves out", () => {
  expect(tagsInList(MONTHLY.split(" "), ["24.01-py3", "24.10-py3", "latest"])).toEqual([
    { id: "24.01-py3" },
    { id: "24.10-py3", leftOut: ["24.02-py3"] },
    { id: "latest" },
  ]);
});
