import { expect, it } from "vitest";
import { installFailure } from "./failure.ts";

const HEADING = `error: Failed to build \`pk @ file:///cubisect/checkout\`
  cause: The build backend returned an error
`;

it.each([
  [
    "the compiler's first error",
    "c.c:2:9: error: expected ';'\n  error: command '/usr/bin/gcc' failed with exit code 1",
    "Failed to build `pk`: c.c:2:9: error: expected ';'",
  ],
  [
    "the exception of setup.py",
    "Traceback (most recent call last):\n  ModuleNotFoundError: No module named 'torch'\nhint: Build failures",
    "Failed to build `pk`: ModuleNotFoundError: No module named 'torch'",
  ],
  ["its heading, if there is no more", "", "error: Failed to build `pk @ file:///cubisect/checkout`"],
])("a Python package that does not build is reported with %s", (_, output, reason) => {
  const executed = { ending: { kind: "exited", code: 1 }, stdout: "", stderr: `${HEADING}  ${output}` };
  expect(installFailure("The checkout", executed).obstacle).toBe(
    `The checkout could not be installed: ${reason}`,
  );
});
