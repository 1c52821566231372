import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, utimesSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { removeFolder, sizeOf } from "../disk.ts";
import type { Scope } from "../scope.ts";
import { Turns } from "../slots.ts";
import { Claims } from "./claims.ts";
import { addGrowth, evict, RECORD, removeUnclaimed, SIZE } from "./eviction.ts";

/** What the two folders and two small files of an entry take on a disk. */
const ENTRY_BYTES = 4 * 4096;

export interface Entry<T> {
  /** Its files. Mount it read-only: other jobs will use it. */
  folder: string;
  value: T;
}

export interface Wanted<T> {
  /** `KIND-DIGEST`. The digest covers all that the entry depends on. */
  name: string;
  /** Fills an empty folder. If it throws, nothing is kept. */
  make(folder: string): Promise<T>;
  /** Whether the result may serve again. Default: yes. */
  keep?(value: T): boolean;
  /** Whether an entry that is there may still be used. If not, it is replaced. Default: yes. */
  isValid?(value: T): boolean;
}

/**
 * Installs, builds and clones, shared by all processes on one home. An entry is made aside and renamed
 * into place, so a half-made one is never seen; it holds no absolute path of the home, which may move.
 */
export class Cache {
  readonly #root: string;
  readonly #growth: string;
  readonly #claims: Claims;
  readonly #turns = new Turns();
  #eviction: Promise<void>;
  #addedBytes = 0;
  #heldBytes = 0;

  constructor(
    home: string,
    private readonly limitBytes: number,
  ) {
    this.#root = join(home, "cache");
    this.#growth = join(home, "cache-growth");
    mkdirSync(this.#root, { recursive: true });
    this.#claims = new Claims(home);
    this.#eviction = this.#claims.removeStaleFolders().catch(() => undefined);
  }

  /** An empty folder that lasts as long as the scope. */
  scratch(scope: Scope): string {
    const folder = this.#claims.scratch();
    scope.defer(() => removeFolder(folder));
    return folder;
  }

  names(): string[] {
    return readdirSync(this.#root);
  }

  /** An entry that exists already. It is safe from eviction as long as the scope lasts. */
  find<T>(name: string, scope: Scope, isValid?: Wanted<T>["isValid"]): Entry<T> | undefined {
    // A claim is a write to the disk, which a missing entry is not worth.
    if (!existsSync(join(this.#root, name))) return undefined;
    const release = this.#claims.claim(name);
    const entry = this.#read<T>(name);
    if (entry && (!isValid || isValid(entry.value))) {
      scope.defer(release);
      return entry;
    }
    release();
    return undefined;
  }

  async obtain<T>(wanted: Wanted<T>, scope: Scope): Promise<Entry<T>> {
    const find = () => this.find(wanted.name, scope, wanted.isValid);
    return (
      find() ?? this.#turns.during(wanted.name, scope.signal, async () => find() ?? this.#make(wanted, scope))
    );
  }

  /** An entry that steps write to, such as a compiler's cache. Its size is taken again when the scope ends. */
  async state(name: string, scope: Scope): Promise<string> {
    const { folder } = await this.obtain({ name, make: async () => null }, scope);
    scope.defer(async () => {
      const bytes = ENTRY_BYTES + (await sizeOf(folder));
      // On a full disk the old figure stands until the next job.
      await writeFile(join(dirname(folder), SIZE), String(bytes)).catch(() => undefined);
      this.#added(bytes);
    });
    return folder;
  }

  /** Counts files outside the entries, such as build trees, towards the limit, until the result is called. */
  hold(bytes: number): () => void {
    this.#heldBytes += bytes;
    this.#added(bytes);
    return () => {
      this.#heldBytes -= bytes;
    };
  }

  async close(): Promise<void> {
    if (this.#addedBytes > 0 && this.#isWorthEvicting(await addGrowth(this.#growth, this.#addedBytes)))
      this.#evict();
    await this.#eviction;
    await this.#claims.close();
  }

  #read<T>(name: string): Entry<T> | undefined {
    const record = join(this.#root, name, RECORD);
    try {
      const value: T = JSON.parse(readFileSync(record, "utf8"));
      utimesSync(record, new Date(), new Date());
      return { folder: join(this.#root, name, "files"), value };
    } catch {
      return undefined;
    }
  }

  async #make<T>({ name, make, keep, isValid }: Wanted<T>, scope: Scope): Promise<Entry<T>> {
    const aside = this.scratch(scope);
    const folder = join(aside, "files");
    mkdirSync(folder);
    const value = await make(folder);
    if (keep && !keep(value)) return { folder, value };

    const record = JSON.stringify(value);
    const bytes = ENTRY_BYTES + record.length + (await sizeOf(folder));
    await Promise.all([writeFile(join(aside, RECORD), record), writeFile(join(aside, SIZE), String(bytes))]);
    const rival = this.find(name, scope, isValid);
    if (rival) return rival;
    const place = join(this.#root, name);
    try {
      // What lies there is no longer valid, or is the remains of a crash.
      if (existsSync(place)) await removeUnclaimed(this.#root, name, this.#claims);
      scope.defer(this.#claims.claim(name));
      renameSync(aside, place);
    } catch {
      // Another process got there first, or still uses the old entry. Ours serves for this once.
      return { folder, value };
    }
    this.#added(bytes);
    return { folder: join(place, "files"), value };
  }

  #added(bytes: number): void {
    this.#addedBytes += bytes;
    if (this.#isWorthEvicting(this.#addedBytes)) this.#evict();
  }

  /** Eviction looks at every entry, so it waits until there is something to gain. */
  #isWorthEvicting(addedBytes: number): boolean {
    return addedBytes > this.limitBytes / 100;
  }

  #evict(): void {
    this.#addedBytes = 0;
    const pass = async () => {
      await rm(this.#growth, { force: true });
      await evict(this.#root, this.limitBytes - this.#heldBytes, this.#claims);
    };
    // A pass that fails, on a full disk for one, is made up for by the next.
    this.#eviction = this.#eviction.then(pass).catch(() => undefined);
  }
}
