import { DiskFullError, FULL_DISK_TEXT, InputError, InternalError, MachineError } from "@cubisect/model";
import { messageOf, type TaskReply } from "@cubisect/store";

export function isDiskFull(error: unknown): boolean {
  if (error instanceof DiskFullError) return true;
  const code = error instanceof Error && "code" in error && error.code;
  const message = messageOf(error);
  // Workers of an earlier release send only the message.
  return (
    code === "ENOSPC" ||
    code === "EDQUOT" ||
    FULL_DISK_TEXT.test(message) ||
    /^The disk .* is full/.test(message)
  );
}

/** Turns a task's error into a reply, from which `errorOf` restores its type on the job's leader. */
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
