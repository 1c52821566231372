import { expect, it } from "vitest";
import { cpuFallback } from "./cpu-fallback.ts";

const PICKS = 'device = "cuda" if torch.cuda.is_available() else "cpu"';
const WARNING = "WARNING: No GPU/TPU found, falling back to CPU.";

it.each([
  ["a warning", { stderr: WARNING }, "", undefined, true],
  ["a warning that is hunted", { stderr: WARNING }, "", "falling back", false],
  ["a script that picked the CPU", {}, PICKS, undefined, true],
  ["a script that picked the GPU", { usedCuda: true }, PICKS, undefined, false],
  [
    "a script that only prints whether there is a GPU",
    {},
    "print(torch.cuda.is_available())",
    undefined,
    false,
  ],
])("%s", (_, run, code, match, fellBack) => {
  const reason = cpuFallback({ stdout: "", stderr: "", ...run }, { files: { "a.py": code }, match });
  expect(reason !== undefined).toBe(fellBack);
});
