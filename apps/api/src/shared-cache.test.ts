import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, it, onTestFinished } from "vitest";
import { SharedCache } from "./shared-cache.ts";

const digestOf = (text) => createHash("sha256").update(text).digest("hex");

function cacheOf(limit) {
  const folder = mkdtempSync(join(tmpdir(), "cubisect-shared-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const cache = new SharedCache(folder, limit);
  const put = (text, digest = digestOf(text)) =>
    cache.write(digest, text.length, Readable.from([Buffer.from(text)]));
  return { folder, cache, put };
}

it("what is too large, or does not match its digest, is refused and leaves nothing", async () => {
  const { folder, put } = cacheOf(10);
  await expect(put("far too large")).rejects.toMatchObject({ statusCode: 413 });
  await expect(put("forged", digestOf("real"))).rejects.toMatchObject({ statusCode: 400 });
  expect(readdirSync(folder)).toEqual([]);
});

it("the least recently used archive makes room", async () => {
  const { folder, cache, put } = cacheOf(10);
  for (const [at, text] of ["used", "idle"].entries()) {
    await put(text);
    utimesSync(join(folder, digestOf(text)), at, at);
  }
  await cache.has(digestOf("used"));
  await put("next");
  expect(readdirSync(folder).sort()).toEqual(["used", "next"].map(digestOf).sort());
});
