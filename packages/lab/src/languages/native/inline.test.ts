import { expect, it } from "vitest";
import { bothPasses } from "./inline.ts";

it("keeps what only the device or only the host sees, each under its condition", () => {
  expect(
    bothPasses("void stop() {\n__trap();\n}\nint a;\n", "void stop() {\nabort();\n}\nint a;\nint b;\n"),
  ).toBe(`void stop() {
#ifdef __CUDA_ARCH__
__trap();
#else
abort();
#endif
}
int a;
#ifndef __CUDA_ARCH__
int b;
#endif
`);
});
