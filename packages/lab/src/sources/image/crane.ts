// crane runs outside the sandbox, since it reads Docker's config and starts its credential helpers. It only downloads:
// nothing of an image is unpacked or run here.
import { type SpawnOptions, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { open } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { DiskFullError, FULL_DISK_TEXT, InputError, MachineError } from "@cubisect/model";
import which from "which";
import * as z from "zod";
import type { Lookups } from "../../cache/lookups.ts";
import type { Assembly } from "../../steps/step.ts";
import { installPrograms } from "../conda/micromamba.ts";

export const ARCHITECTURE = process.arch === "x64" ? "amd64" : process.arch;

const QUESTION_MS = 5 * 60_000;
/** crane repeats a request that fails, but not a download that breaks off. */
const DOWNLOAD_TRIES = 3;
const REFUSED = /\b(UNAUTHORIZED|DENIED|40[13] (Unauthorized|Forbidden))\b|error getting credentials/;
const ABSENT = /\b(MANIFEST_UNKNOWN|NAME_UNKNOWN|404 Not Found)\b/;

const Blob = z.object({ digest: z.string().regex(/^sha256:[a-f\d]{64}$/) });
const Manifest = z.object({ config: Blob, layers: z.array(Blob).max(1000) });

/** What a tag stands for. A registry may have the tag, but no image for this machine. */
export type Tagged =
  | { kind: "image"; digest: string; config: string; layers: string[] }
  | { kind: "unusable"; reason: string }
  | { kind: "absent" };

type Answer = { kind: "printed"; stdout: string } | { kind: "failed"; complaint: string };

/** One image's tags and blobs in a registry. Trouble with the registry or the network throws a `MachineError`. */
export class ImageRepository {
  constructor(
    readonly name: string,
    private readonly lookups: Lookups,
  ) {}

  tags(): Promise<string[]> {
    const ask = async () => {
      const answer = await this.#crane(["ls", this.name]);
      if (answer.kind === "printed") return answer.stdout.split("\n").filter(Boolean);
      if (ABSENT.test(answer.complaint))
        throw new InputError(`There is no image ${this.name}. Check its spelling.`);
      throw this.#errorOf(answer.complaint);
    };
    return this.lookups.download(`the tags of ${this.name}`, ask, 0);
  }

  /** A tag can move. Every job asks again, and then keeps to the answer. */
  lookUp(tag: string): Promise<Tagged> {
    const reference = `${this.name}:${tag}`;
    const ask = async (): Promise<Tagged> => {
      const words = ["manifest", `--platform=linux/${ARCHITECTURE}`, reference];
      const answer = await this.#crane(words);
      if (answer.kind === "printed") return taggedBy(answer.stdout);
      if (ABSENT.test(answer.complaint)) return { kind: "absent" };
      if (!answer.complaint.includes("no child with platform")) throw this.#errorOf(answer.complaint);
      return { kind: "unusable", reason: `it has no build for linux/${ARCHITECTURE}` };
    };
    return this.lookups.download(`the image ${reference}`, ask, 0);
  }

  /** Saves a layer or a config in the folder, and gives its path. crane checks it against its digest. */
  async download(digest: string, { folder, signal, timeoutMs }: Assembly): Promise<string> {
    const path = join(folder, digest.replace(":", "-"));
    for (let tries = 1; ; tries++) {
      const file = await open(path, "w");
      const words = ["blob", `${this.name}@${digest}`];
      const answer = await this.#crane(words, { signal, timeout: timeoutMs }, file.fd).finally(() =>
        file.close(),
      );
      if (answer.kind === "printed") return path;
      const error = this.#errorOf(answer.complaint);
      if (tries === DOWNLOAD_TRIES || error instanceof InputError || error instanceof DiskFullError)
        throw error;
    }
  }

  async #crane(
    words: string[],
    limits: Pick<SpawnOptions, "signal" | "timeout"> = { timeout: QUESTION_MS },
    output: number | "pipe" = "pipe",
  ): Promise<Answer> {
    const { home } = this.lookups;
    const program = await this.lookups.once(
      "crane",
      async () =>
        (await which("crane", { nothrow: true })) ?? join(await installPrograms(home, ["crane"]), "crane"),
    );
    const child = spawn(program, words, { stdio: ["ignore", output, "pipe"], ...limits });
    const read = (stream: Readable | null) => (stream ? text(stream) : "");
    const [stdout, stderr, [code]] = await Promise.all([
      read(child.stdout),
      read(child.stderr),
      once(child, "close"),
    ]);
    if (code === 0) return { kind: "printed", stdout };
    const complaint =
      /^Error: (.*)/m.exec(stderr)?.[1] ??
      (child.killed ? "it took too long" : `crane ended with ${code ?? child.signalCode}`);
    return { kind: "failed", complaint: complaint.slice(0, 600) };
  }

  #errorOf(complaint: string): Error {
    if (FULL_DISK_TEXT.test(complaint))
      return new DiskFullError(`The disk that holds ${this.lookups.home} is full.`);
    if (!REFUSED.test(complaint))
      return new MachineError(`${this.name} could not be fetched (${complaint}).`);
    const [host] = this.name.split("/");
    return new InputError(
      `The registry refuses ${this.name} (${complaint}). Check the name, or log in with docker login ${host} or crane auth login ${host}.`,
    );
  }
}

function taggedBy(manifest: string): Tagged {
  const read = Manifest.safeParse(JSON.parse(manifest)).data;
  if (!read) return { kind: "unusable", reason: "its manifest is not that of an OCI or Docker v2 image" };
  const layers = read.layers.map(({ digest }) => digest);
  const digest = `sha256:${createHash("sha256").update(manifest).digest("hex")}`;
  return { kind: "image", digest, config: read.config.digest, layers };
}
