import { expect, it } from "vitest";
import { descendants, parserFor } from "./index.ts";

const nodesOf = async (language, text) => [...descendants((await parserFor(language))(text))];

it.each([
  ["cuda", "/* é😀 */ __global__ void k() {}\nint main() { k<<<1, 1>>>(); }", "__global__ void k() {}"],
  ["python", "# é😀\ndef f(x):\n    return x\n", "def f(x):\n    return x"],
  ["julia", "# é😀\nfunction f(x)\n  x\nend\n", "function f(x)\n  x\nend"],
  ["shell", "# é😀\nf() { echo 1; }\n", "f() { echo 1; }"],
])("finds a function of %s by the indexes of the string", async (language, text, expected) => {
  const nodes = await nodesOf(language, text);
  const { start, end } = nodes.find(({ type }) => type === "function_definition");
  expect(text.slice(start, end)).toBe(expected);
  expect(nodes.filter(({ isError }) => isError)).toEqual([]);
});

it("marks what does not parse", async () => {
  expect((await nodesOf("python", "It broke when I updated, sadly!")).some(({ isError }) => isError)).toBe(
    true,
  );
});

it("reads nesting that is deeper than the stack", async () => {
  const nodes = await nodesOf("cpp", `int x = ${"(".repeat(20_000)}1${")".repeat(20_000)};`);
  expect(nodes.filter(({ type }) => type === "parenthesized_expression").length).toBe(20_000);
});

it("has no grammar for Fortran", async () => {
  expect(await parserFor("fortran")).toBeUndefined();
});
