/** Something that the user can put right. The message says what is wrong and how, and is shown as it is. */
export class InputError extends Error {
  override name = "InputError";
}

/** Trouble with this machine or its network. It says nothing about any candidate, and a retry may succeed. */
export class MachineError extends Error {
  override name = "MachineError";
}

/** A machine's trouble that lasts until someone frees space, so a service waits for it without a limit. */
export class DiskFullError extends MachineError {
  override name = "DiskFullError";
}

/** Other programs, such as git, compilers and installers, report a full disk only in words. */
export const FULL_DISK_TEXT = /no space left|disk quota exceeded|out of disk ?space/i;

/** A state that the code should have made impossible: a bug in cubisect. */
export class InternalError extends Error {
  override name = "InternalError";
}

/** For a value that must be there, though the compiler cannot tell. */
export function required<T>(value: T | null | undefined, what: string): T {
  if (value === undefined || value === null) throw new InternalError(`${what} is missing.`);
  return value;
}
