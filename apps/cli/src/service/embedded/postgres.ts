import { existsSync } from "node:fs";
import { readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { installPrograms } from "@cubisect/lab";
import { InputError } from "@cubisect/model";
import { messageOf } from "@cubisect/store";
import { type CommandLine, type Daemon, SERVER_ENV } from "./daemon.ts";
import type { Layout } from "./layout.ts";
import { findProgram, run } from "./programs.ts";

const OLDEST = 14;
const INSTALLED = 17;

// Postgres refuses to run as root. In a user namespace it sees itself as nobody, and still owns root's files.
export function unprivileged(...command: CommandLine): CommandLine {
  if (process.getuid?.() !== 0) return command;
  return ["unshare", "--user", "--map-user=65534", "--map-group=65534", ...command];
}

export function postgres({ home, folder: service, sockets }: Layout): Daemon {
  const folder = join(service, "postgres");
  const pidFile = join(folder, "postmaster.pid");
  return {
    name: "Postgres",
    folder,
    pidFile,
    logFile: join(service, "postgres.log"),

    async prepare() {
      const bin = await findPostgres(home, folder);
      if (!existsSync(folder)) await createCluster(bin, folder);
      // These lock files make an unreaped dead server look alive. Postgres's shared memory still guards the data.
      await rm(pidFile, { force: true });
      await rm(join(sockets, ".s.PGSQL.5432.lock"), { force: true });
      const settings = ["listen_addresses=", `unix_socket_directories=${sockets}`, "max_connections=200"];
      // JIT is off because the service's short queries take longer to compile than to run.
      settings.push("port=5432", "jit=off");
      return unprivileged(
        join(bin, "postgres"),
        "-D",
        folder,
        ...settings.flatMap((setting) => ["-c", setting]),
      );
    },

    isReady: async () => /^ready/m.test(await readFile(pidFile, "utf8").catch(() => "")),
  };
}

/** The folder of Postgres's programs. A data folder opens only with the major version that made it. */
export async function findPostgres(home: string, data: string): Promise<string> {
  const major = await readFile(join(data, "PG_VERSION"), "utf8").then(Number, () => undefined);
  const debian = (await readdir("/usr/lib/postgresql").catch(() => [])).map(
    (one) => `/usr/lib/postgresql/${one}/bin`,
  );
  const found = await findProgram("postgres", debian.reverse(), (one) =>
    major ? one === major : one >= OLDEST,
  );
  if (found) return found.real;
  return installPrograms(home, [`postgresql=${major ?? INSTALLED}`]).catch((error) => {
    const need = major
      ? `${data} was made by Postgres ${major}, and opens with no other. Install that version`
      : `The service needs Postgres ${OLDEST} or newer. Install it, or set DATABASE_URL`;
    throw new InputError(`${need}. It could not be had from conda-forge: ${messageOf(error)}`);
  });
}

/** Creates the data folder under another name and then renames it, so that a half-made one is never used. */
async function createCluster(bin: string, folder: string): Promise<void> {
  const draft = `${folder}.new`;
  await rm(draft, { recursive: true, force: true });
  const [program, ...args] = unprivileged(join(bin, "initdb"), "-D", draft);
  await run(program, [...args, "--username=cubisect", "--auth=trust", "--encoding=UTF8", "--locale=C"], {
    env: SERVER_ENV,
  }).catch((error) => {
    throw new InputError(
      `Postgres could not make its data folder. Set DATABASE_URL, or put this right: ${error.stderr || error.message}`,
    );
  });
  await rename(draft, folder);
}
