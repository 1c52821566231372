import { writeFile } from "node:fs/promises";
import { DiskFullError, InputError } from "@cubisect/model";
import { isDiskFull } from "@cubisect/store";
import { expect, it } from "vitest";
import { errorOf, failureReply } from "./task-errors.ts";

const withCode = (code) => Object.assign(new Error("The write failed."), { code });

it.each([
  ["the lab's full disk", new DiskFullError("There is no room."), "DiskFullError"],
  ["a real failed write", await writeFile("/dev/full", "x").catch((error) => error), "DiskFullError"],
  ["the code ENOSPC", withCode("ENOSPC"), "DiskFullError"],
  ["the code EDQUOT", withCode("EDQUOT"), "DiskFullError"],
  ["an installer's full disk", new InputError("It failed (No space left on device)."), "DiskFullError"],
  ["any other failure", withCode("EIO"), "MachineError"],
  ["the user's mistake", new InputError('There is no commit "ENOSPC".'), "InputError"],
])("%s reaches the job's leader with its type", (_, error, name) => {
  const received = errorOf(JSON.parse(JSON.stringify(failureReply(error, "node-1"))));
  expect(received).toMatchObject({ name, message: expect.stringContaining(error.message) });
});

it("a worker of an earlier release reports a full disk by its message alone", () => {
  const reply = { kind: "trouble", message: "The disk that holds /data is full. (on node-1)" };
  expect(isDiskFull(errorOf(reply))).toBe(true);
});
