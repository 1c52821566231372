import { createHash, randomBytes } from "node:crypto";
import { type Caller, InputError, type Role } from "@cubisect/model";
import type { Database } from "./store.ts";

type Tokens = Pick<Database, "db">;

/** A token has 192 random bits, so a slow hash would add nothing. */
export function digestOf(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

/** Creates a token and returns its secret. Only the secret's digest is stored. */
export async function createToken({ db }: Tokens, name: string, role: Role): Promise<string> {
  if (!/^\w[\w.@-]{0,63}$/.test(name)) {
    throw new InputError("A token's name has up to 64 letters, digits and . _ @ -, such as nightly-ci.");
  }
  const secret = `cbs_${randomBytes(24).toString("base64url")}`;
  const { count } = await db.token.createMany({
    data: { name, role, digest: digestOf(secret) },
    skipDuplicates: true,
  });
  if (count === 0) throw new InputError(`A token named ${name} exists. Revoke it, or pick another name.`);
  return secret;
}

export async function hasWorkerTokens({ db }: Tokens): Promise<boolean> {
  return (await db.token.count({ where: { role: "worker" } })) > 0;
}

export function listTokens({ db }: Tokens) {
  return db.token.findMany({ omit: { digest: true }, orderBy: { createdAt: "asc" } });
}

/** Deletes a token, and pauses its watches, which would go on starting jobs in its name. Returns their names. */
export function revokeToken({ db }: Tokens, name: string): Promise<string[]> {
  return db.$transaction(async ({ token, watch }) => {
    const { count } = await token.deleteMany({ where: { name } });
    if (count === 0)
      throw new InputError(`No token is named ${name}. \`cubisect token list\` shows their names.`);
    const paused = await watch.updateManyAndReturn({
      where: { owner: name, paused: false },
      data: { paused: true },
      select: { name: true },
    });
    return paused.map((one) => one.name);
  });
}

/** Those of these digests that are no token's any longer. */
export async function revokedAmong({ db }: Tokens, digests: string[]): Promise<Set<string>> {
  const revoked = new Set(digests);
  const known = await db.token.findMany({ where: { digest: { in: digests } }, select: { digest: true } });
  for (const { digest } of known) revoked.delete(digest);
  return revoked;
}

export function holderOf({ db }: Tokens, secret: string): Promise<Caller | null> {
  return db.token.findUnique({ where: { digest: digestOf(secret) }, select: { name: true, role: true } });
}
