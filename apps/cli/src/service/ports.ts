import { once } from "node:events";
import { createServer } from "node:http";
import { InputError } from "@cubisect/model";
import { messageOf } from "@cubisect/store";

export function portFrom(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new InputError(`"${text}" is not a port. Give a number up to 65535, or 0 for any that is free.`);
}

/** Tells whoever asks that this process is alive, and nothing else. It does not keep the process from ending. */
export async function answerProbes(port: number): Promise<void> {
  const server = createServer((_, response) => response.setHeader("connection", "close").end("ok\n"));
  await once(server.listen(port).unref(), "listening").catch((error) => {
    throw new InputError(`Cannot listen on port ${port} (${messageOf(error)}). Pick another --health-port.`);
  });
}
