import {
  branchOf,
  following,
  InputError,
  type Inspection,
  type JobRequest,
  parseRequest,
} from "@cubisect/model";
import { hasAxis, requestFrom } from "./request.ts";

/** Builds the run that a watch repeats. What the watch follows is set to its newest, whatever a post says. */
export function watchRequest(
  inspection: Inspection,
  follow: string,
  given: Record<string, unknown>,
): JobRequest {
  const refuse = (message: string) => {
    throw new InputError(message);
  };
  const branch = branchOf(follow);
  const pinsIt = branch
    ? given.commits && given.commits !== branch
    : follow === "toolkit"
      ? given.toolkit
      : [given.package].flat().some((spec) => String(spec).startsWith(`${follow}@`));
  if (pinsIt) refuse(`The watch follows ${follow} to its newest, so give no version of it.`);
  if (branch && !given.repo) refuse("Following a branch needs --repo, the repository that it is in.");
  if (hasAxis(given)) refuse("A watch follows one thing. Pin every other option to one value.");
  if (given.outputChanges) {
    refuse(
      "A watch has no old end for --output-changes. Have the reproducer check its result, or use --match.",
    );
  }
  const packages = [given.package ?? []].flat().map(String);
  const request = requestFrom(inspection, { ...given, ...following(follow, packages), kind: "run" });
  return parseRequest({ ...request, ...following(follow, request.package) });
}
