import { DiskFullError, InputError, InternalError, MachineError } from "@cubisect/model";
import { isDiskFull, messageOf, type TaskReply } from "@cubisect/store";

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
