import { branchOf, following, type JobRequest, parseRequest } from "@cubisect/model";
import { type PointRow, requestOfRow, type Store, submitJob, type WatchRow } from "@cubisect/store";

export type OpenPoint = PointRow & { watch: WatchRow };

/** Submits one of a point's jobs. It is idempotent, so a restart or a second server starts no duplicate. */
export function submitFor(
  store: Store,
  { id, watch }: OpenPoint,
  range: string | undefined,
  options: Partial<JobRequest> & Pick<JobRequest, "kind">,
): Promise<string> {
  const request = requestOfRow(watch);
  // A branch may have been reset to an older commit.
  const fromMergeBase = options.kind === "bisect" && branchOf(watch.follow) ? true : undefined;
  const followed = following(watch.follow, request.package, range);
  return submitJob(store, {
    request: parseRequest({ ...request, ...followed, fromMergeBase, ...options }),
    submitter: watch.owner,
    origin: { kind: "watch", label: watch.name },
    idempotencyKey: `watch ${watch.id} point ${id} ${options.kind}`,
  });
}
