import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { type JobRequest, parseRange } from "@cubisect/model";

/** Makes a request's folders absolute, so that the job means the same wherever it is run or replayed. */
export function withAbsolutePaths<Options extends Partial<JobRequest>>(request: Options): Options {
  const { repo, registry, toolkit, data } = request;
  const toolkits = toolkit && parseRange(toolkit).kind !== "span" ? toolkit.split(",") : undefined;
  const isFolder = (value: string) => /^[.~]|\//.test(value) || existsSync(`${value}/bin/nvcc`);
  return {
    ...request,
    repo: repo && absolute(repo),
    registry: registry && absolute(registry),
    data: data && resolve(withoutTilde(data)),
    toolkit: toolkits?.map((value) => (isFolder(value) ? absolute(value) : value)).join(",") ?? toolkit,
  };
}

/** A shell expands `~` neither after `=` nor after a comma. */
export function withoutTilde(path: string): string {
  return path.replace(/^~(?=\/|$)/, homedir());
}

function absolute(place: string): string {
  const path = withoutTilde(place.trim());
  return existsSync(path) || path.startsWith(".") ? resolve(path) : path;
}
