import { expect, it } from "vitest";
import { LANGUAGES } from "./registry.ts";

it.each([
  [
    "cuda",
    'a.cu(12): error: identifier "lanes" is undefined\n1 error detected in the compilation of "a.cu".',
    { kind: "compile-error", message: 'identifier "lanes" is undefined', file: "a.cu", line: 12 },
  ],
  ["cuda", "nvcc error   : 'cicc' died due to signal 11", { kind: "compiler-crash" }],
  ["cuda", "nvlink error   : Undefined reference to '_Z3sumv' in 'a.o'", { kind: "link-error" }],
  [
    "cpp",
    "a.cpp:(.text+0x9): undefined reference to `sum()'\ncollect2: error: ld returned 1 exit status",
    { kind: "link-error", message: "undefined reference to `sum()'" },
  ],
  [
    "shell",
    "CMake Error at CMakeLists.txt:3 (add_library):\n  Cannot find source file:\n\n    sort.cu\n\n\n-- Generating done",
    { message: "Cannot find source file: sort.cu", file: "CMakeLists.txt", line: 3 },
  ],
  [
    "shell",
    "make: *** No rule to make target 'a.h', needed by 'a.o'.  Stop.",
    { message: "No rule to make target 'a.h'" },
  ],
  ["cpp", "program: a.cpp:4: int main(): Assertion `n == 3' failed.", { kind: "assertion", line: 4 }],
  [
    "python",
    'Traceback (most recent call last):\r\n  File "a.py", line 3, in <module>\r\n    assert n == 3\r\nAssertionError\r\n',
    { kind: "assertion", message: "AssertionError: assert n == 3", file: "a.py", line: 3 },
  ],
  [
    "julia",
    "ERROR: LoadError: CUDA error: an illegal memory access was encountered\nStacktrace:\nin expression starting at a.jl:9",
    { kind: "exception", message: "CUDA error: an illegal memory access was encountered", line: 9 },
  ],
  [
    "julia",
    "ERROR: LoadError: InvalidIRError: compiling kernel resulted in invalid LLVM IR\nReason: unsupported call to rand",
    { kind: "compile-error", message: "Reason: unsupported call to rand" },
  ],
  [
    "fortran",
    "NVFORTRAN-S-0038-Symbol, n, has not been explicitly declared (a.cuf: 7)",
    { kind: "compile-error", message: "Symbol, n, has not been explicitly declared", file: "a.cuf", line: 7 },
  ],
  ["fortran", "NVFORTRAN-F-0000-Internal compiler error. bad ili 12 (a.cuf: 7)", { kind: "compiler-crash" }],
])("%s reads %j", (language, output, error) => {
  expect(LANGUAGES[language].readErrors(output)[0]).toMatchObject(error);
});

it.each([
  ["julia", "ERROR: This version of CUDA.jl only supports NVIDIA drivers for CUDA 11.x or 12.x"],
  ["python", "RuntimeError: Found no NVIDIA driver on your system."],
])("%s takes a refusal of the machine for no evidence", (language, output) => {
  const ending = { kind: "exited", code: 1 };
  expect(LANGUAGES[language].obstacle(ending, output)).toContain("cannot use this machine");
  expect(LANGUAGES[language].obstacle(ending, "ERROR: an illegal memory access")).toBeUndefined();
});
