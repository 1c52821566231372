import { parseRange } from "@cubisect/model";
import { expect, it } from "vitest";
import { compareVersions, isPreRelease } from "./conda/versions.ts";
import { variantOf } from "./pypi/index-page.ts";
import { pypi } from "./pypi/pypi.ts";
import { Releases } from "./releases.ts";

const releases = new Releases(
  "conda:grid",
  ["1.10.0", "1.9.1", "1.9.0", "2.0.0rc1", "1.1.0", "2.0.0"].map((version) => ({
    version,
    withheld: isPreRelease(version),
  })),
  compareVersions,
);

function pick(words) {
  const notes = [];
  const candidates = releases.pick(parseRange(words), notes);
  return { candidates, versions: candidates.map(({ id }) => id).join(" "), notes };
}

it.each([
  ["1.9..2", "1.9.0 1.9.1 1.10.0 2.0.0"],
  ["..1.9", "1.1.0 1.9.0 1.9.1"],
  ["v1.10..", "1.10.0 2.0.0"],
  ["1.1", "1.1.0"],
  ["1.9", "1.9.1"],
  ["1.9.0,2", "1.9.0 2.0.0"],
  ["1.10..2.0.0rc1", "1.10.0 2.0.0rc1"],
])("%s means %s", (words, versions) => {
  expect(pick(words)).toMatchObject({ versions, notes: [] });
});

it.each([
  ["1.5..1.9", "1.1.0 1.9.0 1.9.1", ["1.5 is on offer, so the nearest older one was used: 1.1.0."]],
  ["1.9.1..v1.11", "1.9.1 1.10.0 2.0.0", ["v1.11 is on offer, so the nearest newer one was used: 2.0.0."]],
  ["..1.5", "1.1.0 1.9.0", ["newer one was used: 1.9.0."]],
  ["1.4..1.5", "1.1.0 1.9.0", ["older one was used: 1.1.0.", "newer one was used: 1.9.0."]],
  ["1.5,1.9,1.11", "1.1.0 1.9.1 2.0.0", ["older one was used: 1.1.0.", "newer one was used: 2.0.0."]],
  ["2,1.5", "2.0.0 1.1.0", ["older one was used: 1.1.0."]],
])("%s moves outwards to %s", (words, versions, notes) => {
  expect(pick(words)).toMatchObject({ versions, notes: notes.map((note) => expect.stringContaining(note)) });
});

it.each([
  ["1.1,1.10,2", [undefined, ["1.9.0", "1.9.1"], []]],
  ["1.10,1.9.0", [undefined, ["1.9.1", "1.10.0"]]],
])("%s knows what it leaves out", (words, leftOut) => {
  expect(pick(words).candidates.map((candidate) => candidate.leftOut)).toEqual(leftOut);
});

it.each([
  ["1.5", "No conda:grid 1.5 exists. The nearest are 1.1.0 and 1.9.0."],
  ["1.1,1.5,2", "No conda:grid 1.5 exists."],
  ["1.0..2", "No conda:grid 1.0 exists. The nearest is 1.1.0."],
  ["1.1..3", "No conda:grid 3 exists. The nearest is 2.0.0."],
  ["1.1..latest", "Its versions run from"],
  ["1.5..1.4", "Write it old to new: 1.4..1.5."],
  ["3", "The nearest is 2.0.0."],
  ["latest", "Its versions run from 1.1.0 to 2.0.0."],
  ["2..1.9", "Write it old to new: 1.9..2."],
])("%s is refused with the way out", (words, message) => {
  expect(() => pick(words)).toThrow(message);
});

it("orders versions as conda does", () => {
  const ordered = "0.9 1.0.dev1 1.0.a1 1.0.rc1 1.0 1.0.post1 1.0.1 1.2 1.10 1!0.1".split(" ");
  expect(ordered.toReversed().sort(compareVersions)).toEqual(ordered);
});

function wheels(versions) {
  const all = versions.split(" ").map((version) => {
    const nightly = version.includes("dev");
    return { version, withheld: nightly, nightly, variant: variantOf(version) };
  });
  return new Releases("pypi:torch", all, pypi.compare);
}
const builds = wheels(
  "2.4.0+cpu 2.4.0+cu121 2.4.0+cu124 2.5.0+cpu 2.5.0+cu121 2.5.0+cu124 2.5.0+xpu 2.6.0+cu124 2.6.0+cu126",
);
const nightlies = wheels("2.5.0 2.6.0.dev1+g1a2b3c4 2.6.0.dev2+g5d6e7f8 2.6.0.dev4+g9a8b7c6 2.6.0");
const both = wheels("2.6.0.dev1+cpu 2.6.0.dev1+cu124 2.6.0.dev2+cpu 2.6.0.dev2+cu124 2.6.0.dev3+cu124");

it.each([
  ["2.4.0+cu121..2.5.0+cu121", builds, "2.4.0+cu121 2.5.0+cu121"],
  ["2.4+cpu..", builds, "2.4.0+cpu 2.5.0+cpu"],
  ["2.4..2.6", builds, "2.4.0+cu124 2.5.0+cu124 2.6.0+cu124"],
  ["2.6", builds, "2.6.0+cu126"],
  ["2.5+cu121,2.5+cu124", builds, "2.5.0+cu121 2.5.0+cu124"],
  ["2.5..2.6", nightlies, "2.5.0 2.6.0"],
  ["2.5..2.6.0.dev2", nightlies, "2.5.0 2.6.0.dev1+g1a2b3c4 2.6.0.dev2+g5d6e7f8"],
  ["2.6.0.dev3..2.6.0", nightlies, "2.6.0.dev2+g5d6e7f8 2.6.0.dev4+g9a8b7c6 2.6.0"],
  ["2.6.0.dev1+cpu..2.6.0.dev2", both, "2.6.0.dev1+cpu 2.6.0.dev2+cpu"],
  ["..2.6", both, "2.6.0.dev1+cu124 2.6.0.dev2+cu124 2.6.0.dev3+cu124"],
  ["1.9.0=a_0..1.10=b_1", releases, "1.9.0=a_0 1.9.1 1.10.0=b_1"],
  ["1.9=cpu*,1.9=cuda*", releases, "1.9.1=cpu* 1.9.1=cuda*"],
])("%s keeps to the builds that it names", (words, all, versions) => {
  expect(all.pick(parseRange(words), []).map(({ id }) => id)).toEqual(versions.split(" "));
});

it("suspects the nightlies that a list leaves out, and refuses a range across variants", () => {
  const [, last] = both.pick(parseRange("2.6.0.dev1+cu124,2.6.0.dev3+cu124"), []);
  expect(last.leftOut).toEqual(["2.6.0.dev2+cu124"]);
  expect(() => builds.pick(parseRange("2.4+cu121..2.6+cu124"), [])).toThrow("mixes the builds");
  expect(() => builds.pick(parseRange("2.4+cu118..2.6"), [])).toThrow("no +cu118 builds");
});
