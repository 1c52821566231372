import { mkdir } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { installPrograms } from "@cubisect/lab";
import { InputError } from "@cubisect/model";
import { messageOf } from "@cubisect/store";
import type { Daemon } from "./daemon.ts";
import type { Layout } from "./layout.ts";
import { findProgram } from "./programs.ts";

const OLDEST = 7;

export function redis({ home, folder: service, redisUrl }: Layout): Daemon {
  const folder = join(service, "redis");
  const pidFile = join(folder, "redis.pid");
  return {
    name: "Redis",
    folder,
    pidFile,
    logFile: join(service, "redis.log"),

    async prepare() {
      await mkdir(folder, { recursive: true });
      const found = await findProgram("redis-server", [], (major) => major >= OLDEST);
      const bin =
        found?.linked ??
        (await installPrograms(home, ["redis-server"]).catch((error) => {
          throw new InputError(
            `The service needs Redis ${OLDEST} or newer. Install it, or set REDIS_URL. It could not be had from conda-forge: ${messageOf(error)}`,
          );
        }));
      // Redis saves nothing to disk, since all that it holds is rebuilt from Postgres.
      const settings = { port: "0", unixsocket: redisUrl, pidfile: pidFile, save: "", appendonly: "no" };
      return [
        join(bin, "redis-server"),
        ...Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]),
      ];
    },

    isReady: () => answers(redisUrl),
  };
}

export function answers(socket: string): Promise<boolean> {
  return new Promise((resolve) => {
    const client = connect(socket)
      .on("connect", () => resolve(Boolean(client.destroy())))
      .on("error", () => resolve(false));
  });
}
