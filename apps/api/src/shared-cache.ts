import { createHash, randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, open, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { HttpError } from "@cubisect/store";

/** An upload that has written nothing for this long was cut off along with its process. */
const ABANDONED_MS = 3600_000;

/** Archives of steps' outputs, each named by its SHA-256. The least recently used go to make room. */
export class SharedCache {
  /** The sizes of the uploads that are under way, together. */
  #reservedBytes = 0;

  constructor(
    private readonly folder: string,
    private readonly limitBytes: number,
  ) {}

  /** It counts as a use. */
  has(digest: string): Promise<boolean> {
    return utimes(join(this.folder, digest), new Date(), new Date()).then(
      () => true,
      () => false,
    );
  }

  async read(digest: string): Promise<Readable> {
    if (!(await this.has(digest))) throw new HttpError(404, "The shared cache has no such archive.");
    return (await open(join(this.folder, digest))).createReadStream();
  }

  /** `body` must hold no more than `bytes`, as HTTP sees to. */
  async write(digest: string, bytes: number, body: Readable): Promise<void> {
    if (this.#reservedBytes + bytes > this.limitBytes) {
      throw new HttpError(413, "The shared cache has no room for that. Raise CUBISECT_SHARED_CACHE_SIZE.");
    }
    const draft = join(this.folder, `${randomUUID()}.part`);
    this.#reservedBytes += bytes;
    try {
      await this.#makeRoom();
      const hash = createHash("sha256");
      const hashed = async function* (chunks: AsyncIterable<Buffer>) {
        for await (const chunk of chunks) {
          hash.update(chunk);
          yield chunk;
        }
      };
      await pipeline(body, hashed, createWriteStream(draft));
      if (hash.digest("hex") !== digest) throw new HttpError(400, "That archive does not match its digest.");
      await rename(draft, join(this.folder, digest));
    } finally {
      this.#reservedBytes -= bytes;
      await rm(draft, { force: true });
    }
  }

  async #makeRoom(): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const look = async (name: string) => {
      const path = join(this.folder, name);
      // Another upload may have removed it.
      const found = await stat(path).catch(() => undefined);
      return found ? [{ path, bytes: found.size, usedAt: found.mtimeMs }] : [];
    };
    const files = (await Promise.all((await readdir(this.folder)).map(look))).flat();
    let room = this.limitBytes - this.#reservedBytes;
    for (const { path, bytes, usedAt } of files.sort((a, b) => b.usedAt - a.usedAt)) {
      if (path.endsWith(".part") && Date.now() - usedAt < ABANDONED_MS) continue;
      room -= bytes;
      if (room < 0) await rm(path, { force: true });
    }
  }
}
