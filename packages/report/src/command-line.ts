import {
  type Change,
  flagOf,
  type JobKind,
  JobOptions,
  type JobRequest,
  packageAt,
  parseImage,
  parsePackage,
  type Watch,
  withoutFollowed,
} from "@cubisect/model";
import { quote } from "shlex";

const DEFAULTS: Record<string, unknown> = JobOptions.parse({});

/** The command that starts the same job. `repro` is where its reader keeps the reproducer. */
export function commandLine(request: JobRequest, repro = placeOf(request)): string {
  return ["cubisect", request.kind, ...(repro ? [quote(repro)] : []), ...optionsOf(request)].join(" ");
}

/** A watch's options, less the one that stands for what it follows. */
export function watchOptions({ request, follow }: Pick<Watch, "request" | "follow">): string[] {
  return optionsOf(withoutFollowed(request, follow));
}

function optionsOf(given: Record<string, unknown>): string[] {
  return [...Object.keys(JobOptions.shape), "reportedError"].flatMap((name) =>
    given[name] === DEFAULTS[name] ? [] : [given[name]].flat().map((value) => optionOf(name, value)),
  );
}

/** One command that shows both sides of a change. */
export function bothSides(request: JobRequest, change: Change, repro?: string): string | undefined {
  const sweep = requestForSides("sweep", request, change);
  return sweep && commandLine(sweep, repro);
}

/** A job of another kind, on just the two sides of a bisection's change. */
export function requestForSides(
  kind: JobKind,
  request: JobRequest,
  { sides }: Change,
): JobRequest | undefined {
  if (!sides) return undefined;
  const { from, to } = sides;
  const pair = (old?: string, newer?: string) => (old === newer ? old : `${old},${newer}`);
  const packages = request.package
    .map(parsePackage)
    .map((spec) => packageAt(spec, pair(from.packages?.[spec.id], to.packages?.[spec.id])));
  return {
    ...request,
    kind,
    image: request.image && `${parseImage(request.image).name}:${pair(from.image, to.image)}`,
    toolkit: request.toolkit && pair(from.toolkit, to.toolkit),
    commits: request.commits && pair(from.commit, to.commit),
    package: packages,
    // A sweep would try each set of flags by itself.
    flags: request.flags.length > 1 ? [request.flags.join(" ")] : request.flags,
    drill: true,
    firstParent: false,
    path: [],
    skip: [],
    reportedError: undefined,
  };
}

function placeOf({ files, binaryFiles }: JobRequest): string | undefined {
  const [only, another] = Object.keys({ ...files, ...binaryFiles });
  return another ? "." : only;
}

export function optionOf(name: string, value: unknown): string {
  if (typeof value === "boolean") return value ? flagOf(name) : flagOf(name).replace("--", "--no-");
  const text = String(value);
  const isJoined = name === "sanitize" || text.startsWith("-");
  return `${flagOf(name)}${isJoined ? "=" : " "}${quote(text)}`;
}
