import { InputError } from "./errors.ts";
import { parseRange, type Range } from "./range.ts";

/** What `--image NAME:TAGS` means. */
export interface ImageSpec {
  /** With its registry: `docker.io/library/ubuntu`. */
  name: string;
  range: Range;
}

const DOCKER_HUB = "docker.io";
const HOST = /^([a-z\d]([a-z\d.-]*[a-z\d])?|\[[a-f\d:]+\])(:\d{1,5})?$/i;
const PATH_PART = /^[a-z\d]+(([._]|__|-+)[a-z\d]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;

export function parseImage(text: string): ImageSpec {
  // A colon before the last slash belongs to the registry's port.
  const [, given, tags] = /^((?:[^/]+\/)*[^/:]+):([^/]+)$/.exec(text.trim()) ?? [];
  const name = given && fullName(given);
  const range = name && tags && parseRange(tags);
  if (name && range && tagsIn(range).every((tag) => TAG.test(tag))) return { name, range };
  throw new InputError(
    `"${text}" is not an image with tags. Write NAME:OLD..NEW, NAME:A,B,C or NAME:TAG, such as nvcr.io/nvidia/jax:24.04-py3.`,
  );
}

/** The tags that a range spells out. */
export function tagsIn(range: Range): string[] {
  if (range.kind === "span") return [range.old, range.new].filter((end) => end !== undefined);
  return range.kind === "pin" ? [range.value] : range.values;
}

/** Whether an image is one of those listed, or lies under a registry or a namespace that is. */
export function isImageListed({ name }: ImageSpec, listed: string[]): boolean {
  return listed.some((entry) => {
    const given = entry.replace(/\/+$/, "");
    const { host, path } = partsOf(`${given}/`);
    const prefix = [host, ...path].join("/");
    return name.startsWith(prefix) || name === fullName(given);
  });
}

/** The name as Docker reads it, or nothing where it is malformed. */
function fullName(given: string): string | undefined {
  const { host, path } = partsOf(given);
  if (!HOST.test(host) || !path.every((part) => PATH_PART.test(part))) return undefined;
  return [host, ...(host === DOCKER_HUB && path.length === 1 ? ["library"] : []), ...path].join("/");
}

function partsOf(name: string): { host: string; path: string[] } {
  const host = /^(localhost|[^/]*[.:][^/]*)(?=\/)/.exec(name)?.[0];
  if (!host) return { host: DOCKER_HUB, path: name.split("/") };
  const path = name.split("/").slice(1);
  return { host: host.toLowerCase().replace(/^index\.docker\.io$/, DOCKER_HUB), path };
}
