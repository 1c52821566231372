import type { ReadError } from "@cubisect/model";
import { searchPaths } from "../layer.ts";
import { usesTriton } from "../sources/pypi/gpu-needs.ts";
import { type Language, runStep } from "./language.ts";
import { readNativeErrors } from "./native/errors.ts";
import { NO_TEST_RAN, pytestLayer, testCommand } from "./python-tests.ts";

/** What PyTorch, CuPy, Numba and Triton say when they reject the machine. */
const REFUSAL =
  /Found no NVIDIA driver|The NVIDIA driver on your system is too old|No CUDA GPUs are available|Torch not compiled with CUDA enabled|cudaErrorInsufficientDriver|cudaErrorNoDevice|CudaSupportError|libcuda\.so(?:\.1)?(?:: cannot open| cannot found)|0 active drivers/;

/** What CuPy, Numba and Triton say when a library or tool that they load at run time is not there. */
const LACK =
  /CuPy failed to load lib\S+|Failure finding "lib\S+|libNVVM cannot be found|Failed to find C compiler|Python\.h: No such file/;

export const python: Language = {
  ecosystem: "pypi",
  checkout: "writable",

  toolkit: ({ files }) =>
    Object.entries(files).some(([name, text]) => /\.ipynb$/i.test(name) && /\bnvcc .*\.cu\b/.test(text))
      ? "required"
      : undefined,

  tools: (spec) => (usesTriton(spec) ? ["gcc"] : []),

  testRunner: async ({ entry }, layer, executor, lookups) =>
    entry.tests?.runner === "pytest" ? pytestLayer(layer, executor, lookups) : undefined,

  run: ({ files, binaryFiles, flags, entry: { scripts, tests } }, layer) =>
    runStep(
      layer,
      { files, binaryFiles },
      {
        command: tests ? testCommand(tests, scripts, flags) : ["python3", ...flags, "--", ...scripts],
        // A crash in native code then names its line, and sets are printed in one order.
        env: { ...searchPaths(layer), PYTHONFAULTHANDLER: "1", PYTHONHASHSEED: "0" },
      },
    ),

  readErrors: (output) => [...readPythonErrors(output), ...readNativeErrors(output)],

  obstacle(_, output) {
    if (output.includes(NO_TEST_RAN)) return NO_TEST_RAN;
    const lack = LACK.exec(output)?.[0];
    if (lack) return `The package lacks something that it needs at run time: ${lack}`;
    const refusal = REFUSAL.exec(output)?.[0];
    return refusal && `The package cannot use this machine: ${refusal}`;
  },
};

/** Each traceback's exception and innermost frame, the one that ended the program first. */
function readPythonErrors(output: string): ReadError[] {
  const errors: ReadError[] = [];
  let frame: { file: string; line: number; code?: string } | undefined;
  for (const text of output.split(/\r?\n/)) {
    const [, file, line] = /^ {2}File "(.+)", line (\d+)(?:,|$)/.exec(text) ?? [];
    if (file) frame = { file, line: Number(line) };
    else if (frame && /^\s/.test(text)) frame.code ??= text.trim();
    else if (frame && /^[\w.]+(:|$)/.test(text)) {
      const { code, ...place } = frame;
      const kind = text.startsWith("AssertionError") ? "assertion" : "exception";
      // With no message of its own, one failed assertion would look like any other.
      const message = /^[\w.]+$/.test(text) && code ? `${text}: ${code}` : text;
      errors.unshift({ kind, message: message.slice(0, 2000), ...place });
      frame = undefined;
    }
  }
  return errors.slice(0, 20);
}
