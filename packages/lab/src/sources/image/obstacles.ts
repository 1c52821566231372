import type { Executed } from "@cubisect/runner";
import { INSIDE } from "../../layer.ts";
import type { Step } from "../../steps/step.ts";

/** All that is printed when a command, a script's interpreter or nvcc's host compiler does not exist. */
const NOT_STARTED = [
  /^Cannot start (.+): No such file or directory\n$/,
  /^(?:\S*\/)?env: (?:can't execute )?['‘]?(.+?)['’]?: No such file or directory\n$/,
  /^\w+: (?:line )?\d+: exec: (\S+): not found\n$/,
  /^(gcc|g\+\+): No such file or directory\nnvcc fatal/,
];
/** What dash and BusyBox say to bash's own syntax. After some of these, a script carries on and exits with 0. */
const NEEDS_BASH =
  /^(?:sh|\/cubisect\/\S+): (?:line )?\d+: ([Ss]yntax error: .*|[Bb]ad substitution|set: [Ii]llegal option.*|(\[\[|source|declare|shopt|pushd|mapfile|let): not found)$/m;

/** Why a step in an image says nothing about its candidate: the image lacks what was to be started. */
export function imageObstacle(step: Step, { stdout, stderr }: Executed): string | undefined {
  const lacked = stdout ? undefined : NOT_STARTED.map((pattern) => pattern.exec(stderr)?.[1]).find(Boolean);
  const bashism = step.command[0] === "sh" && NEEDS_BASH.exec(stderr)?.[1];
  if (!(lacked || bashism) || !(INSIDE.image in step.inputs)) return undefined;
  if (!lacked) return `The image has no bash, and its sh cannot run the script (${bashism}).`;
  const script = lacked.startsWith(`${INSIDE.reproducer}/`) && lacked.slice(INSIDE.reproducer.length + 1);
  return script ? `The image lacks the program in the #! line of ${script}.` : `The image has no ${lacked}.`;
}
