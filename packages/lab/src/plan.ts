import {
  type Axis,
  type Candidate,
  type Gpu,
  InputError,
  type JobRequest,
  type PackageSpec,
  type Plan,
  parseImage,
  parsePackage,
  parseRange,
  type Range,
  type Selection,
  select,
  shortName,
  takesPair,
  unusedProgramOptions,
} from "@cubisect/model";
import type { Lookups } from "./cache/lookups.ts";
import { touchingPaths, withoutSkipped } from "./git/choice.ts";
import { commitAxis, resolveCommit } from "./git/history.ts";
import type { Repositories } from "./git/repositories.ts";
import type { Language } from "./languages/language.ts";
import type { Layer } from "./layer.ts";
import { lockfileAxis } from "./lockfiles/axis.ts";
import type { Pin } from "./lockfiles/lockfile.ts";
import { pickTags } from "./sources/image/axis.ts";
import { holdInterpreters } from "./sources/interpreter.ts";
import { releasesOf } from "./sources/releases.ts";
import type { RegisteredSource } from "./sources/source.ts";
import { defaultToolkit, pickToolkits } from "./sources/toolkit/choice.ts";
import { isToolkitFolder } from "./sources/toolkit/installed.ts";
import { projectLibraries } from "./sources/toolkit/project.ts";

const MAX_CELLS = 10_000;

/** An option that can vary, and how to find what a range of it holds. */
interface Dimension {
  range: Range | undefined;
  resolve(range: Range | undefined): Promise<Axis>;
}

/** What tells a plan which candidates exist. */
export interface Catalogue {
  language: Language;
  sources: Record<string, RegisteredSource>;
  lookups: Lookups;
  repositories: Repositories;
  /** The GPU that the job would run on. Its driver limits the default toolkit. */
  gpu: Gpu | undefined;
  installLockfile(pins: Pin[], selection: Selection): Promise<Layer>;
}

/** Turns a request's ranges into axes and pins. */
export async function plan(request: JobRequest, catalogue: Catalogue): Promise<Plan> {
  const { language, lookups, repositories, gpu } = catalogue;
  const notes = unusedProgramOptions(request);
  const dimensions = dimensionsOf(request, catalogue, notes);
  // Given only a version that fails, a bisection walks back from it.
  const isPin = ({ range }: Dimension) => !range || range.kind === "pin";
  const opened =
    request.kind === "bisect" && !request.lockfiles && dimensions.every(isPin) ? dimensions[0] : undefined;
  if (opened)
    opened.range = { kind: "span", new: opened.range?.kind === "pin" ? opened.range.value : undefined };

  // The machine's toolkit is examined while the ranges are resolved. A fault in a range is told first.
  const hasToolkit = request.toolkit || request.image;
  const fallback = hasToolkit ? undefined : defaultToolkit(language.toolkit?.(request), gpu, lookups);
  fallback?.catch(() => undefined);

  const result: Plan = { axes: [], pins: request.commits ? { repo: request.repo } : {}, notes };
  for (const dimension of dimensions) {
    const axis = await dimension.resolve(dimension.range);
    const [first] = axis.candidates;
    if (!first) throw new InputError(`${axis.name} has no release in that range, other than pre-releases.`);
    if (axis.cutOff)
      notes.push(`Nothing before ${shortName(first.id)} could be searched, because ${axis.cutOff}.`);
    if (isPin(dimension)) result.pins = select(result.pins, axis, first.id);
    else result.axes.push(axis);
  }

  if (request.lockfiles) {
    const install = (pins: Pin[]) => catalogue.installLockfile(pins, result.pins);
    const environments = await lockfileAxis(request, { ...catalogue, install });
    result.axes.push(environments.axis);
    notes.push(...environments.notes);
  } else {
    const means = { ...catalogue, ownEcosystem: language.ecosystem, mirrorOf: repositories.mirror };
    await holdInterpreters(result, request, means);
  }

  if (!hasToolkit) {
    const runtime = await language.ownRuntime?.(request, result, gpu, repositories.mirror);
    if (runtime) notes.push(runtime.note);
    result.pins.toolkit = runtime?.version ?? (await fallback);
  }

  if (request.repo && request.commits) {
    const commits = result.axes.find(({ kind }) => kind === "commit")?.candidates.map(({ id }) => id) ?? [];
    const mirror = await repositories.mirror(request.repo);
    const libraries = await projectLibraries(
      request,
      result.pins,
      mirror,
      [result.pins.commit ?? commits].flat(),
    );
    if (libraries) result.pins.libraries = libraries;
    const [axis] = result.axes;
    if (axis?.kind === "commit" && request.path.length > 0) {
      result.axes[0] = await touchingPaths(mirror, axis, request, notes);
      if (request.kind === "bisect") result.unfiltered = axis;
    }
  }

  const gpus = request.gpu?.split(",").map((model) => model.trim()) ?? [];
  const mayVary = () => request.kind === "sweep" || (takesPair(request) && result.axes.length === 0);
  if (mayVary() && request.flags.length > 1) result.axes.push(listAxis("flags", request.flags));
  else if (request.flags.length > 0) result.pins.flags = request.flags.join(" ");
  if (mayVary() && gpus.length > 1) result.axes.push(listAxis("gpu", gpus));
  checkSize(result.axes, request);
  return result;
}

function dimensionsOf(request: JobRequest, catalogue: Catalogue, notes: string[]): Dimension[] {
  const { toolkit, repo, commits, registry } = request;
  const dimensions: Dimension[] = [];
  if (repo && commits) {
    const resolve = async (range: Range = { kind: "span" }) => {
      const mirror = await catalogue.repositories.mirror(repo);
      if (range.kind !== "pin")
        return withoutSkipped(mirror, await commitAxis(mirror, range, request, notes), request.skip, notes);
      return listAxis("commit", [await resolveCommit(mirror, range.value, notes)]);
    };
    dimensions.push({ range: parseRange(commits), resolve });
  }
  for (const spec of request.package.map(parsePackage)) {
    const resolve = async (range: Range | undefined) =>
      releaseAxis(
        "package",
        spec.id,
        await pickReleases({ ...spec, range }, registry, catalogue, notes),
        range,
      );
    dimensions.push({ range: spec.range, resolve });
  }
  if (toolkit) {
    const resolve = async (range: Range = { kind: "span" }) => {
      if (range.kind === "span" && !range.old && isToolkitFolder(toolkit) && !toolkit.startsWith("..")) {
        throw new InputError("One toolkit's folder is nothing to bisect. List several, old to new: A,B,C.");
      }
      return releaseAxis("toolkit", "toolkit", await pickToolkits(range, catalogue.lookups, notes), range);
    };
    dimensions.push({ range: parseRange(toolkit), resolve });
  }
  if (request.image) {
    const { name, range: given } = parseImage(request.image);
    const resolve = async (range = given) =>
      releaseAxis("image", "image", await pickTags(name, range, catalogue.lookups), range);
    dimensions.push({ range: given, resolve });
  }
  return dimensions;
}

async function pickReleases(
  spec: PackageSpec,
  registry: string | undefined,
  { sources, lookups }: Catalogue,
  notes: string[],
): Promise<Candidate[]> {
  const { id, range } = spec;
  const releases = await releasesOf(spec, sources, lookups, registry);
  const interpreter = Object.values(sources)
    .map(({ source }) => source.interpreter)
    .find((one) => one?.nearestWillDo && id === `conda:${one.name}`);
  const missing = interpreter && range?.kind === "pin" && !releases.has(range.value) && range.value;
  const nearest = missing && releases.nearest("newer", missing);
  if (!nearest) return releases.pick(range, notes);
  notes.push(
    `${interpreter.title} ${missing} is not on conda-forge, so the nearest newer one was used: ${nearest}.`,
  );
  return [{ id: nearest }];
}

function listAxis(kind: Axis["kind"], ids: string[]): Axis {
  return { kind, name: kind, candidates: [...new Set(ids)].map((id) => ({ id })), oldEnd: 0 };
}

function releaseAxis(
  kind: Axis["kind"],
  name: string,
  candidates: Candidate[],
  range: Range | undefined,
): Axis {
  return { kind, name, candidates, oldEnd: range?.kind === "span" && !range.old ? undefined : 0 };
}

function checkSize(axes: Axis[], request: JobRequest): void {
  const cells = axes.reduce((product, { candidates }) => product * candidates.length, 1);
  if (request.kind === "sweep" && cells > MAX_CELLS) {
    throw new InputError(
      `This sweep has ${cells} cells, and the limit is ${MAX_CELLS}. Narrow its ranges, or bisect.`,
    );
  }
  if (request.kind === "bisect" && cells === 1) {
    const [{ name, candidates, cutOff } = listAxis("toolkit", [])] = axes;
    const why = cutOff ? `, because ${cutOff}` : "";
    throw new InputError(
      `The range holds only ${name} ${candidates[0]?.id}${why}. Widen it, or use \`cubisect run\`.`,
    );
  }
}
