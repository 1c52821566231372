import { seededRandom } from "../../packages/engine/src/testing/scripted-lab.ts";

const INCLUDES = ["algorithm", "cmath", "cstdio", "vector"].map((name) => `#include <${name}>\n`).join("");

/** Each gives some declarations, and an expression that uses them. `below` is an expression of an earlier piece. */
const PIECES = [
  (n: number, below: string) => [
    `static int fold${n}(int seed) {
  int value = seed + ${below};
  for (int i = 0; i < ${n + 3}; i++) {
    value = (value * 31 + i) % 1009;
    if (value % 7 == 0) value += ${n};
  }
  return value;
}`,
    `fold${n}(${n})`,
  ],
  (n: number) => [
    `// Keeps a running mean.
struct Mean${n} {
  double sum = 0;
  int count = 0;
  void add(double value) {
    sum += value;
    count++;
  }
  int get() const { return count ? static_cast<int>(sum / count) : 0; }
};
static int mean${n}() {
  Mean${n} mean;
  for (int i = 1; i < 9; i++) mean.add(std::sqrt(i * ${n}.0));
  return mean.get();
}`,
    `mean${n}()`,
  ],
  (n: number, below: string) => [
    `constexpr int SIZE${n} = ${n + 8};
template <class T> T largest${n}(T first) {
  std::vector<T> items(SIZE${n}, first);
  items[2] += ${below};
  std::sort(items.begin(), items.end());
  return items.back();
}`,
    `largest${n}<int>(4)`,
  ],
  (n: number) => [
    `#define STRIDE${n} ${n + 1}
namespace grid${n} {
inline int index(int row, int column) { return row * STRIDE${n} + column; }
}`,
    `grid${n}::index(2, 3)`,
  ],
];

const kernel = (n: number) => `__global__ void scale${n}(float *data, int size) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < size) data[at] = data[at] * ${n}.5f + 1.0f;
}`;

/** Puts about `lines` lines of other code around a program. Its `main` calls half of it, and prints the results. */
export function bury(program: string, lines: number, seed: number, hasKernels: boolean): string {
  const random = seededRandom(seed);
  const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)];
  const [declarations, calls, expressions]: string[][] = [[], [], ["1"]];
  while ([...declarations, ...calls].join("\n").split("\n").length < lines) {
    const n = declarations.length + 1;
    const [text, expression] = pick(PIECES)(n, pick(expressions));
    if (hasKernels && random() < 0.2) {
      declarations.push(kernel(n));
      continue;
    }
    declarations.push(text);
    expressions.push(expression);
    if (random() < 0.5)
      calls.push(`  int part${n} = ${expression};\n  std::printf("part ${n} is %d\\n", part${n});`);
  }
  // The program's own directives stay at the top, and its other declarations go in the middle.
  const head = /^(?:(?:\/\/|#).*\n)*/.exec(program)?.[0] ?? "";
  const [own, main] = program.slice(head.length).split(/^(?=int main)/m);
  const half = declarations.length >> 1;
  const parts = [head + INCLUDES, ...declarations.slice(0, half), own, ...declarations.slice(half)];
  return `${[...parts, main?.replace("{", `{\n${calls.join("\n")}\n`) ?? ""].join("\n\n").trimEnd()}\n`;
}
