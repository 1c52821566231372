import { DiskFullError, InputError, InternalError, MachineError } from "@cubisect/model";
import { messageOf, type TaskReply } from "@cubisect/store";

/** Other programs report a full disk only as text: git, the installers, and workers of an earlier release. */
const FULL_DISK_TEXT = /no space left|quota exceeded|out of diskspace|^The disk .* is full/i;

export function isDiskFull(error: unknown): boolean {
  if (error instanceof DiskFullError) return true;
  const code = error instanceof Error && "code" in error && error.code;
  return code === "ENOSPC" || code === "EDQUOT" || FULL_DISK_TEXT.test(messageOf(error));
}

/** FairScheduler a task's error into a reply, from which `errorOf` restores its type on the job's leader. */
export function failureReply(error: unknown, host: string): TaskReply {
  const diskFull = isDiskFull(error);
  if (error instanceof InputError && !diskFull) return { kind: "refused", message: error.message };
  return { kind: "trouble", message: `${messageOf(error)} (on ${host})`, diskFull };
}

export function errorOf(reply: TaskReply): Error {
  if (reply.kind === "refused") return new InputError(reply.message);
  if (reply.kind !== "trouble") return new InternalError(`A worker answered with a ${reply.kind}.`);
  return reply.diskFull ? new DiskFullError(reply.message) : new MachineError(reply.message);
}
