import { range } from "d3-array";
import fc from "fast-check";
import { expect, it } from "vitest";
import { Proposals } from "./proposals.ts";

/** Deletes items until only the needed ones are left. Gives those, and every set that was tried. */
function play(count, needed, width) {
  let left = range(count).map(String);
  const proposals = new Proposals();
  const tried = [];
  for (;;) {
    const risk = Math.min(0.35, 2 / left.length);
    const sets = proposals.next(
      left.map((id) => ({ id, risk, brings: [] })),
      width,
    );
    if (sets.length === 0) return { left: left.map(Number), tried };
    tried.push(...sets.map((set) => left.filter((id) => !set.some((edit) => edit.id === id)).join()));
    const held = sets.filter((set) => set.every(({ id }) => !needed.includes(Number(id))));
    for (const set of sets) proposals[held.includes(set) ? "putOff" : "reject"](set);
    if (!held[0]) continue;
    proposals.accept(held[0]);
    left = left.filter((id) => !held[0].some((edit) => edit.id === id));
  }
}

it("leaves exactly what is needed, and tries no set twice", () => {
  const needs = fc.uniqueArray(fc.nat(59), { maxLength: 8 });
  const property = fc.property(needs, fc.integer({ min: 1, max: 6 }), (needed, width) => {
    const { left, tried } = play(60, needed, width);
    expect(left).toEqual(needed.toSorted((a, b) => a - b));
    expect(new Set(tried).size).toBe(tried.length);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

it("finds two items among a thousand in tens of tries", () => {
  expect(play(1000, [137, 802], 1).tried.length).toBeLessThan(45);
});

it("tries the parts of something only once it cannot go whole", () => {
  const part = { id: "part", risk: 0.1, brings: [] };
  const whole = { id: "whole", risk: 0.7, brings: [part] };
  part.after = [whole];
  const proposals = new Proposals();
  expect(proposals.next([part, whole], 2)).toEqual([[whole, part]]);
  proposals.reject([whole, part]);
  expect(proposals.next([part, whole], 2)).toEqual([[part]]);
});

it("takes along what an edit brings, and keeps rivals apart", () => {
  const user = { id: "user", risk: 0.01, brings: [] };
  const declaration = { id: "declaration", risk: 0.001, brings: [user] };
  const rivals = ["left", "right"].map((id) => ({ id, risk: 0.1, brings: [], rivalry: "sum" }));
  const sets = new Proposals().next([...rivals, user, declaration], 3);
  expect(sets.map((set) => set.map(({ id }) => id))).toEqual([["declaration", "user", "left"], ["right"]]);
});
