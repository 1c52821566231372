import {
  asAnswered,
  asReduced,
  attachedFile,
  entryOf,
  InputError,
  type Job,
  type JobRequest,
  required,
  shortName,
  succeeded,
  type Trial,
} from "@cubisect/model";
import { markdownOf } from "../markdown.ts";
import { patchBytes, patchPath } from "./checkout.ts";
import { EXPECTED_PATH, STDIN_PATH } from "./commands.ts";
import { readmeOf, type Script } from "./readme.ts";
import { scriptOf } from "./script.ts";
import { type Side, sidesOfJob } from "./sides.ts";

export interface ExportedFile {
  name: string;
  bytes: Uint8Array;
  isExecutable?: boolean;
}

const textFile = (name: string, text: string, isExecutable = false): ExportedFile => ({
  name,
  bytes: new TextEncoder().encode(text),
  isExecutable,
});

/** The user's own files, as they were submitted. */
export function reproducerFiles(request: Pick<JobRequest, "files" | "binaryFiles">): ExportedFile[] {
  const { files, binaryFiles } = request;
  return Object.keys({ ...files, ...binaryFiles }).map((name) => {
    const bytes = required(attachedFile({ files, binaryFiles }, name), "A file");
    return { name, bytes, isExecutable: isProgram(name, bytes) };
  });
}

/**
 * A folder with which someone who lacks cubisect can rerun both sides of a verdict. `hasRepository` says that the
 * caller adds the commits of `commitsToCopy`.
 */
export function exportedFiles(given: Job, { hasRepository = false } = {}): ExportedFile[] {
  const job = withoutCredentials(asReduced(asAnswered(given)));
  const { id, request, verdict } = job;
  if (!verdict) throw new InputError(`Job ${id} has no verdict, so there is nothing to export.`);
  const entry = entryOf(request);
  const { old, new: newer } = sidesOfJob(job);
  const sides = [...(old ? [["old", old] as const] : []), ["new", newer] as const].map(([name, side]) => ({
    ...side,
    name,
    ...evidenceOf(id, side),
  }));
  const seen = sides.map(({ trial }) => trial.observation);
  const expected = request.outputChanges ? steadyOutputOf(job) : undefined;
  const scripts = sides.map(
    ({ name, candidate, selection, trial, environment }): Script & { side: typeof name } => ({
      side: name,
      name: `${name}.sh`,
      candidate: shortName(candidate),
      behaviour: behaviourOf(trial),
      subject: { request, entry, selection, observation: trial.observation, environment, seen, expected },
    }),
  );

  const files = withLowerCaseCopies({ ...request.files, ...entry.files });
  return [
    textFile("README.md", readmeOf(job, scripts)),
    textFile("verdict.md", `${markdownOf(job)}\n`),
    textFile("verdict.json", `${JSON.stringify(verdict, null, 2)}\n`),
    ...scripts.flatMap(({ side, name, candidate, behaviour, subject }) => {
      const title = `The ${side} side, ${candidate}. ${behaviour}`;
      const { stdout, stderr } = subject.observation;
      return [
        textFile(name, scriptOf(subject, { jobId: id, side, title, hasRepository }), true),
        textFile(`${side}.log`, stdout + stderr),
      ];
    }),
    ...reproducerFiles({ ...request, files }).map((file) => ({ ...file, name: `reproducer/${file.name}` })),
    ...(expected === undefined ? [] : [textFile(EXPECTED_PATH, expected)]),
    ...request.patch.map((name, at) => ({ name: patchPath(at), bytes: patchBytes(request, name) })),
    ...(request.stdin
      ? [{ name: STDIN_PATH, bytes: required(attachedFile(request, request.stdin), "The input") }]
      : []),
  ];
}

function evidenceOf(jobId: string, { candidate, trial }: Side) {
  const environment = trial?.observation.environment;
  if (trial && environment) return { trial, environment };
  const why = trial ? "could not be installed" : "was not tested itself";
  throw new InputError(
    `Job ${jobId} cannot be exported: ${shortName(candidate)} ${why}, so its versions are not known.`,
  );
}

/** What every pass printed, if it was seen more than once, is stored whole, and names no folder of the sandbox. */
function steadyOutputOf({ trials }: Job): string | undefined {
  const passes = trials.filter(({ level, outcome }) => level === "axis" && outcome === "pass");
  const [first, ...others] = passes.map(({ observation }) => observation);
  if (!first || others.length === 0 || others.some(({ stdoutDigest }) => stdoutDigest !== first.stdoutDigest))
    return undefined;
  return /\/cubisect\/|characters left out\]|\ufffd/.test(first.stdout) || !first.stdout
    ? undefined
    : first.stdout;
}

function behaviourOf({ outcome, reason, observation }: Trial): string {
  if (outcome === "pass")
    return succeeded(observation.ending)
      ? "It passes."
      : "It does not show this failure, but may fail in another way.";
  return `${outcome === "untestable" ? "It could not be tested" : "It fails"}${reason ? `: ${reason}` : "."}`;
}

/** A request holds no modes, and in a trial any file can be started. */
function isProgram(name: string, bytes: Uint8Array): boolean {
  const start = new TextDecoder().decode(bytes.subarray(0, 4));
  return name.endsWith(".sh") || start.startsWith("#!") || start === "\x7fELF";
}

/** Compilers know `.cu` but not `.CU`, so the trial compiled a copy. */
function withLowerCaseCopies(files: JobRequest["files"]): JobRequest["files"] {
  const lower = (name: string) => name.replace(/\.(cu|cc|cpp|cxx)$/i, (extension) => extension.toLowerCase());
  return {
    ...Object.fromEntries(Object.entries(files).map(([name, text]) => [lower(name), text])),
    ...files,
  };
}

/** An export is sent to strangers, and the address of a repository or an index may hold a token. */
function withoutCredentials(job: Job): Job {
  const secrets = [job.request.repo, job.request.registry].flatMap(
    (address) => address?.match(/(?<=^https?:\/\/)[^/]+@/) ?? [],
  );
  if (secrets.length === 0) return job;
  const strip = (text: string) =>
    secrets.reduce((rest, secret) => rest.replaceAll(`//${secret}`, "//"), text);
  return JSON.parse(JSON.stringify(job, (_, value) => (typeof value === "string" ? strip(value) : value)));
}
