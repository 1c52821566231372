import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { lstat, mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "@cubisect/model";
import type { Addresses } from "@cubisect/store";

/** Where the embedded Postgres and Redis of one CUBISECT_HOME are. */
export interface Layout extends Addresses {
  home: string;
  /** The folder of the servers' data and logs. */
  folder: string;
  sockets: string;
  /** Identifies the home, whichever path leads to it. */
  name: string;
}

export async function layoutOf(home: string): Promise<Layout> {
  await mkdir(join(home, "service"), { recursive: true, mode: 0o700 }).catch((error) => {
    throw new InputError(
      `${home} cannot be written (${error.code}). Set CUBISECT_HOME to a folder that can.`,
    );
  });
  const folder = await realpath(join(home, "service"));
  const name = `cubisect-${createHash("sha256").update(folder).digest("hex").slice(0, 16)}`;
  // A socket's path holds 107 bytes, and Postgres reads its folder as a list.
  const sockets = /^[\w./-]{1,85}$/.test(folder) ? folder : `/tmp/${name}`;
  await mkdir(sockets, { recursive: true, mode: 0o700 });
  const { uid, mode } = await lstat(sockets);
  // Neither server asks for a password, so only the folder's permissions keep other users out.
  if (uid !== process.getuid?.() || mode & 0o077) {
    throw new InputError(`${sockets} must be yours, and closed to others: chmod 700 ${sockets}`);
  }
  return layoutIn({ home, folder, sockets, name });
}

/** A place beside the service's own, for a database that is not yet whole. */
export function draftLayout(layout: Layout): Layout {
  return layoutIn({ ...layout, folder: join(layout.folder, "new"), sockets: join(layout.sockets, "new") });
}

export function hasDatabase(home: string): boolean {
  return existsSync(join(home, "service/postgres"));
}

function layoutIn({ home, folder, sockets, name }: Omit<Layout, keyof Addresses>): Layout {
  return {
    home,
    folder,
    sockets,
    name,
    databaseUrl: `postgresql://cubisect@/postgres?host=${sockets}&port=5432&sslmode=disable`,
    redisUrl: join(sockets, "redis.sock"),
  };
}
