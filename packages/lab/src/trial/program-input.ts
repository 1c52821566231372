import { statSync } from "node:fs";
import {
  argumentsOf,
  attachedFile,
  type HeldFiles,
  InputError,
  type ProgramOptions,
  required,
  variablesOf,
} from "@cubisect/model";
import type { Machine } from "../steps/executor.ts";
import type { Step } from "../steps/step.ts";

const INPUT = "/cubisect/input";
const DATA = "/cubisect/data";

/** A list of folders to search. The user's come first, and those of the candidate stay. */
const SEARCH_PATH = /^(PATH|CPATH|(LD_)?LIBRARY_PATH|PYTHONPATH|CMAKE_PREFIX_PATH|JULIA_(DEPOT|LOAD)_PATH)$/;

/** Gives a run its `--env`, `--args`, `--stdin` and `--data`. */
export type ProgramInput = (run: Step) => Step;

/** Throws an `InputError` if this machine cannot show the folder of data. */
export function programInputOf(
  request: ProgramOptions & HeldFiles & { image?: string },
  machine: Machine,
): ProgramInput {
  const data =
    request.data === undefined ? undefined : dataAt(request.data, machine, request.image !== undefined);
  const stdin = request.stdin === undefined ? undefined : stdinFrom(request, request.stdin);
  return (run) => {
    const own: Step["env"] = { ...run.env, ...data?.env };
    // The user cannot know where these folders will be. Nothing else is expanded.
    const expand = (word: string) =>
      word.replace(
        /\$(?:(CUBISECT_\w+)|\{(CUBISECT_\w+)\})/g,
        (all, bare, braced) => own[bare ?? braced] ?? all,
      );
    const variables = Object.entries(variablesOf(request)).map(([name, value]) => [
      name,
      [expand(value), SEARCH_PATH.test(name) && own[name]].filter(Boolean).join(":"),
    ]);
    return {
      ...run,
      command: [...run.command, ...argumentsOf(request).map(expand)],
      env: { ...own, ...Object.fromEntries(variables) },
      inputs: { ...run.inputs, ...data?.inputs, ...stdin?.inputs },
      stdin: stdin?.stdin,
    };
  };
}

function stdinFrom(request: HeldFiles, name: string): Pick<Step, "inputs" | "stdin"> {
  const stdin = Buffer.from(required(attachedFile(request, name), "The file of --stdin")).toString("base64");
  return {
    inputs: { [INPUT]: { kind: "files", files: {}, binaryFiles: { stdin } } },
    stdin: `${INPUT}/stdin`,
  };
}

/**
 * A service mounts nothing for a submitter. The sandbox shows what its operator lists, and hides what is private
 * within that or behind a link.
 */
function dataAt(
  path: string,
  { runner, settings }: Machine,
  isInImage: boolean,
): Pick<Step, "inputs" | "env"> {
  const isShown = runner.sees(path);
  if (settings.repos && !isShown) {
    throw new InputError(
      `This worker does not show --data ${path}. Its operator can add it to CUBISECT_MOUNTS.`,
    );
  }
  if (!isFolder(path))
    throw new InputError(`--data ${path} is not a folder${settings.repos ? " of this worker" : ""}.`);
  // An image hides the host's system folders, but not those that an operator lists.
  if (isShown && (settings.repos || !isInImage)) return { inputs: {}, env: { CUBISECT_DATA: path } };
  // No run is cached, so the folder needs no stamp.
  return { inputs: { [DATA]: { kind: "host", path, stamp: "" } }, env: { CUBISECT_DATA: DATA } };
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
