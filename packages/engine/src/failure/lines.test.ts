import { expect, it } from "vitest";
import { exited } from "../testing/observations.ts";
import { symptomsOf } from "./symptom.ts";

it.each([
  "stack traceback:\n\t[C]: in function 'error'\n\t[C]: in ?\n",
  "stack backtrace:\r\n   0: begin_unwind\r\n   1: panic_fmt\r\n",
])("takes the message above a backtrace for the failure: %j", (frames) => {
  const [symptom] = symptomsOf(exited(1, { stderr: `sort: the keys are not in order\n${frames}` }));
  expect(symptom.message).toBe("sort: the keys are not in order");
});
