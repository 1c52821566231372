import { watchRequest } from "@cubisect/intake";
import {
  InputError,
  impliesBuildOnly,
  JobRequest,
  namedFiles,
  type WatchUpdate,
  withoutFollowed,
} from "@cubisect/model";
import { requestOfRow, type WatchRow } from "@cubisect/store";

/** The watch's request with an update's changes, which is checked as a new watch's is. Undefined if there are none. */
export function changedRequest(watch: WatchRow, update: WatchUpdate): JobRequest | undefined {
  const { paused: _, schedule: __, follow = watch.follow, ...changes } = update;
  if (follow === watch.follow && Object.keys(changes).length === 0) return undefined;
  const unknown = Object.keys(changes).find((name) => !Object.hasOwn(JobRequest.shape, name));
  if (unknown) throw new InputError(`A watch has no option ${unknown} that can be changed.`);

  const stored = withoutFollowed(withoutFollowed(requestOfRow(watch), watch.follow), follow);
  // A build alone implies `buildOnly`, which would keep a test that is added from being run.
  if (impliesBuildOnly(stored)) stored.buildOnly = false;
  const merged: Record<string, unknown> = Object.fromEntries(
    Object.entries({ ...stored, ...changes }).filter(([, value]) => value !== null),
  );
  const named = namedFiles(merged).map(({ name }) => name);
  const attachments = Object.entries({ ...stored.attachments, ...Object(changes.attachments) }).filter(
    ([name]) => named.includes(name),
  );
  const given = {
    files: {},
    ...merged,
    attachments: attachments.length > 0 ? Object.fromEntries(attachments) : undefined,
  };
  // The files are not read again, since what they imply may be an option that was taken away.
  const reproducers = [{ files: {}, flags: "" }];
  return watchRequest({ reproducers, options: {}, missing: [], notes: [] }, follow, given);
}
