import { mkdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { DiskFullError, MachineError } from "@cubisect/model";
import * as z from "zod";
import type { Lookups } from "../../cache/lookups.ts";
import { readLeftFile } from "../../disk.ts";
import { Slots } from "../../slots.ts";
import { NotHeld, StepFailed } from "../../steps/failure.ts";
import { type Assembly, type Executor, type Input, type Output, partOf } from "../../steps/step.ts";
import { ARCHITECTURE, ImageRepository, type Tagged } from "./crane.ts";
import { allFinished, mergeLayers } from "./merge.ts";
import { packagesIn } from "./packages.ts";

const [ARCHIVE, LAYER] = ["/cubisect/layer.tar", "/cubisect/layer"];
const DOWNLOADS_AT_ONCE = 3;
const MAX_CONFIG_BYTES = 2 ** 24;

/** Every file becomes the worker's own and readable. Devices cannot be made, and the sandbox has its own /dev. */
const UNPACK = `
tar --extract --file=${ARCHIVE} --no-same-owner --no-same-permissions --delay-directory-restore \\
  --anchored --exclude='dev/*' --exclude='./dev/*' --exclude='/dev/*' 2> /tmp/complaints ||
  { grep -v -e 'Removing leading' -e 'Ignoring unknown' /tmp/complaints | sed 's/^/error: /' >&2; exit 1; }
chmod -R u+rwX .`;

const Config = z.object({
  os: z.string().optional(),
  architecture: z.string().optional(),
  config: z.object({ Env: z.array(z.string()).nullish(), User: z.string().nullish() }).nullish(),
});

export interface UnpackedImage {
  digest: string;
  /** As `NAME=VALUE`. */
  variables: string[];
  user: string | undefined;
  packages: Record<string, string>;
}

/** Gives a tag's root file system. Each layer is downloaded and unpacked once, whichever images share it. */
export async function unpackImage(
  name: string,
  tag: string,
  executor: Executor,
  lookups: Lookups,
): Promise<Output<UnpackedImage>> {
  const repository = new ImageRepository(name, lookups);
  const title = `The image ${name}:${tag}`;
  try {
    const tagged = await repository.lookUp(tag);
    if (tagged.kind === "absent") throw unusable(title, "the registry no longer has it");
    if (tagged.kind === "unusable") throw unusable(title, tagged.reason);
    const { value, input } = await executor.assemble(["image", tagged.digest], (assembly) => {
      if (lookups.offline) throw new NotHeld(`the image ${name}:${tag}`);
      return assembleRoot({ repository, title, ...tagged }, assembly, executor);
    });
    return { value, input: partOf(input, "root") };
  } catch (error) {
    const isDownload = error instanceof MachineError && !(error instanceof DiskFullError);
    throw isDownload ? new StepFailed("install", `A download failed: ${error.message}`) : error;
  }
}

interface WantedImage extends Extract<Tagged, { kind: "image" }> {
  repository: ImageRepository;
  title: string;
}

async function assembleRoot(
  image: WantedImage,
  assembly: Assembly,
  executor: Executor,
): Promise<UnpackedImage> {
  const { folder, folderOf, signal } = assembly;
  const config = await configOf(image, assembly);
  const slots = new Slots(DOWNLOADS_AT_ONCE);
  const layers = await allFinished(
    image.layers.map((digest) => slots.during(signal, () => unpackLayer(image, digest, assembly, executor))),
  );
  const root = join(folder, "root");
  await mkdir(root);
  await mergeLayers(await Promise.all(layers.map(folderOf)), root, signal);
  return { digest: image.digest, ...config, packages: await packagesIn(root) };
}

async function configOf(
  { repository, title, config: digest }: WantedImage,
  assembly: Assembly,
): Promise<Pick<UnpackedImage, "variables" | "user">> {
  const path = await repository.download(digest, assembly);
  const read = Config.safeParse(
    jsonOf(await readLeftFile(assembly.folder, basename(path), MAX_CONFIG_BYTES)),
  ).data;
  if (!read) throw unusable(title, "its config cannot be read");
  const platform = `${read.os || "linux"}/${read.architecture || ARCHITECTURE}`;
  if (platform !== `linux/${ARCHITECTURE}`) throw unusable(title, `it is built for ${platform}`);
  return { variables: read.config?.Env ?? [], user: read.config?.User || undefined };
}

/** tar runs in the sandbox, so a layer can write nowhere but in its own folder, whatever its names and links. */
async function unpackLayer(
  { repository, title }: WantedImage,
  digest: string,
  assembly: Assembly,
  executor: Executor,
): Promise<Input> {
  let archive: string | undefined;
  const locate = async () => {
    archive ??= await repository.download(digest, assembly);
    return archive;
  };
  const step = {
    kind: "fetch" as const,
    exact: true,
    command: ["sh", "-c", UNPACK, digest],
    cwd: LAYER,
    env: {},
    inputs: { [ARCHIVE]: { kind: "tool" as const, locate } },
    output: LAYER,
  };
  try {
    return (await executor.make({ title, step, read: () => null })).input;
  } finally {
    if (archive) await rm(archive);
  }
}

function unusable(title: string, reason: string): StepFailed {
  return new StepFailed("install", `${title} cannot be used: ${reason}.`);
}

function jsonOf(bytes: Buffer | undefined): unknown {
  try {
    return bytes && JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}
