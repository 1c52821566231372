import {
  type Axis,
  attachedFile,
  baseName,
  InputError,
  type JobRequest,
  listed,
  lockfilesOf,
  parsePackage,
  required,
} from "@cubisect/model";
import type { Lookups } from "../cache/lookups.ts";
import { digestOf } from "../digest.ts";
import type { Contents, Layer } from "../layer.ts";
import { Registry } from "../sources/julia/registry.ts";
import type { RegisteredSource } from "../sources/source.ts";
import { StepFailed } from "../steps/failure.ts";
import { juliaContents } from "./julia.ts";
import { idOf, type Lockfile, type Pin } from "./lockfile.ts";
import { movesBetween } from "./moves.ts";
import { readLockfile } from "./read.ts";

export interface Means {
  sources: Record<string, RegisteredSource>;
  lookups: Lookups;
  /** Installs these packages, with what the job holds fixed. */
  install(pins: Pin[]): Promise<Layer>;
}

type Named = Lockfile & { file: string };

const OWN_LIST = /^(requirements\.txt|pyproject\.toml|environment\.ya?ml)$/i;

/**
 * The two environments of `--lockfiles`. Each is installed, since only that tells the versions that a file leaves
 * open, and which packages ask for which.
 */
export function lockfileAxis(request: JobRequest, means: Means): Promise<{ axis: Axis; notes: string[] }> {
  const files = lockfilesOf(request.lockfiles).map((path) => ({
    path,
    bytes: required(attachedFile(request, path), "A lockfile"),
  }));
  // Each is named by as much of its path's end as tells the two apart.
  const endOf = (path: string, parts: number) => path.split("/").slice(-parts).join("/");
  const parts = [1, 2].find((count) => new Set(files.map(({ path }) => endOf(path, count))).size > 1);
  const key = digestOf([
    files.map(({ path, bytes }) => [path, Buffer.from(bytes).toString("base64")]),
    request.package,
    request.registry,
  ]);

  // An install that failed is not cached, so an offline job could not find out again what to leave out.
  return means.lookups.remember(`the environments of ${request.lockfiles} (${key})`, async () => {
    const read = files.map(async ({ path, bytes }) => {
      const file = parts ? endOf(path, parts) : path;
      return { ...(await readLockfile(bytes, file)), file };
    });
    const [old, newer] = await Promise.all(read);
    const own = Object.keys(request.files).filter(
      (name) => OWN_LIST.test(name) && files.every(({ path }) => baseName(path) !== name),
    );
    const { axis, notes } = await axisOf(
      required(old, "The old lockfile"),
      required(newer, "The new lockfile"),
      request,
      means,
    );
    return {
      axis,
      notes: [...notes, ...own.map((name) => `The lockfiles took the place of the reproducer's ${name}.`)],
    };
  });
}

async function axisOf(old: Named, newer: Named, request: JobRequest, means: Means) {
  if (!old.pins.some((one) => newer.pins.some(({ ecosystem }) => ecosystem === one.ecosystem))) {
    throw new InputError(
      `${old.file} and ${newer.file} list different kinds of packages. Save both with the same tool.`,
    );
  }
  const plain = (id: string) => id.toLowerCase().replace(/[-_.]+/g, "-");
  const held = request.package.map((spec) => plain(parsePackage(spec).id));
  const written = (file: Named, id: string) =>
    file.pins
      .filter((one) => idOf(one) === id)
      .map(({ pin }) => pin)
      .join();
  const unavailable = new Set<string>();

  async function contentsOf(lockfile: Named): Promise<Contents> {
    for (;;) {
      const pins = lockfile.pins.filter(
        (one) => !held.includes(plain(idOf(one))) && !unavailable.has(idOf(one)),
      );
      const found = await examine(pins, request, means);
      if ("contents" in found) {
        const own = Object.entries(found.contents).filter(([id]) => !held.includes(plain(id)));
        // Two commits of a package often give the same version, so its address stands for it.
        const address = (id: string) => /^ @ \S+/.exec(written(lockfile, id))?.[0];
        return Object.fromEntries(own.map(([id, one]) => [id, { ...one, pin: address(id) ?? one.pin }]));
      }
      const lacking = found.lacking.filter((id) => pins.some((one) => idOf(one) === id));
      const changed = lacking.filter((id) => written(old, id) !== written(newer, id));
      if (lacking.length === 0) throw new InputError(`${lockfile.file} cannot be used. ${found.reason}`);
      if (changed.length > 0) {
        const which = listed(changed.map((id) => `${id} ${written(lockfile, id).trim()}`.trim()));
        throw new InputError(
          `${lockfile.file} has ${which}, which cannot be installed here, and may be the cause. Check --registry, ` +
            `pin the interpreter with --package, or take that out of both files. ${found.reason}`,
        );
      }
      for (const id of lacking) unavailable.add(id);
    }
  }

  const [from, to] = [await contentsOf(old), await contentsOf(newer)];
  const moves = movesBetween(from, to);
  const notes = [...new Set([...old.notes, ...newer.notes]), ...notesOn(old, newer, [...unavailable])];
  if (moves.length === 0) {
    throw new InputError(
      [`${old.file} and ${newer.file} give the same packages, at the same versions.`, ...notes].join(" "),
    );
  }
  const candidateOf = ({ file }: Named, contents: Contents) => ({
    id: file,
    locked: Object.fromEntries(Object.entries(contents).map(([id, { pin }]) => [id, pin])),
  });
  const candidates = [candidateOf(old, from), candidateOf(newer, to)];
  const axis: Axis = { kind: "lockfiles", name: "environment", candidates, oldEnd: 0, moves };
  return { axis, notes };
}

/** What an environment holds once it is installed, or else which of its packages cannot be had. */
async function examine(
  pins: Pin[],
  { registry }: JobRequest,
  { sources, lookups, install }: Means,
): Promise<{ contents: Contents } | { lacking: string[]; reason: string }> {
  // A Manifest leaves nothing open, and the registry knows what each release asks for.
  if (pins.some(({ ecosystem }) => ecosystem === "julia")) {
    const contents = await juliaContents(pins, await Registry.open(registry, lookups));
    const lacking = pins.map(idOf).filter((id) => !(id in contents));
    return lacking.length > 0 ? { lacking, reason: "The registry has no such release." } : { contents };
  }
  try {
    return { contents: (await install(pins)).contents };
  } catch (error) {
    if (!(error instanceof StepFailed)) throw error;
    const said = error.executed?.stderr;
    const lacking = Object.entries(sources).flatMap(([ecosystem, { source }]) =>
      (said && source.lock ? source.lock.lackingIn(said) : []).map((name) => `${ecosystem}:${name}`),
    );
    return { lacking, reason: error.message };
  }
}

function notesOn(old: Named, newer: Named, unavailable: string[]): string[] {
  const local = Object.keys({ ...old.local, ...newer.local });
  const moved = local.filter((name) => old.local[name] !== newer.local[name]);
  const open = old.pins
    .filter(({ pin }) => !/^(\[.*\])?\s*(=*\d[^*]*| ?@.*)$/.test(pin))
    .map(({ name }) => name);
  const notes = [
    local.length > 0 &&
      `These are not from an index, so they were left out, unless another package brought them: ${listed(local)}.`,
    moved.length > 0 && `The lockfiles differ in ${listed(moved)}, and that was not tested.`,
    unavailable.length > 0 &&
      `These are the same in both lockfiles, and cannot be installed at that version, so they were not held to it: ${listed(unavailable)}.`,
    open.length > 0 &&
      `${old.file} gives no exact version of ${listed(open)}, so the newest that fits was used.`,
    old.julia !== newer.julia &&
      old.julia &&
      newer.julia &&
      `The Manifests are of Julia ${old.julia} and ${newer.julia}, but one Julia ran both. To test that, bisect --package conda:julia@${old.julia}..${newer.julia}.`,
  ];
  return notes.flatMap((note) => note || []);
}
