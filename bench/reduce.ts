// Buries real compiler bugs in 300 lines of other code, and reduces them. Usage: npx tsx bench/reduce.ts [BUNDLE.js] [SEED] [NAME]...
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Job } from "@cubisect/model";
import { sum } from "d3-array";
import { bundles, otherArguments } from "./bundles.ts";
import { bury } from "./reduce/bury.ts";

const LINES = 300;
const CASES = {
  "thrust-tuple-member-get.cu": "--toolkit 12.2.140,12.4.99",
  "masked-clockrate.cu": "--toolkit 12.9.86,13.0.88",
  "kernel-template": "--toolkit 12.9.86,13.0.88",
  "ice-tail-padding.cu": "--toolkit 12.6.85,12.8.93 --flags=-std=c++20 --build-only",
  "tuple-sizeof-empty.cu": "--toolkit 12.2.140,12.4.99 --output-changes",
  "thrust-pair-ctad.cu": "--toolkit 12.2.140,12.4.99",
  "user-macro-named-thrust.cu": "--toolkit 12.8.93,12.9.41",
  "thrust-in-cpp-through-nvcc.cpp": "--toolkit 12.9.86,13.0.88 --compiler nvcc",
  "spill-block-radix-sort.cu": "--toolkit 12.4.131,12.6.85 --metric spill-bytes",
};
const seed = otherArguments.map(Number).find(Number.isInteger) ?? 1;
const wanted = otherArguments.filter((word) => !Number.isInteger(Number(word)));

for (const [name, options] of Object.entries(CASES)) {
  if (wanted.length > 0 && !wanted.some((word) => name.includes(word))) continue;
  const path = join(import.meta.dirname, "reduce/cases", name);
  const files = statSync(path).isFile()
    ? [[name, path]]
    : readdirSync(path).map((file) => [file, join(path, file)]);
  const folder = mkdtempSync(join(tmpdir(), "cubisect-bench-"));
  const texts = files.map(([, source]) => readFileSync(source, "utf8"));
  for (const [at, [file]] of files.entries()) {
    writeFileSync(
      join(folder, file),
      at === 0 ? bury(texts[at], LINES, seed, file.endsWith(".cu")) : texts[at],
    );
  }

  const began = performance.now();
  const command = [bundles[0], "reduce", folder, ...options.split(" "), "--json"];
  const { stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8", maxBuffer: 2 ** 28 });
  rmSync(folder, { recursive: true });
  const { verdict, trials }: Job = JSON.parse(stdout || "{}");
  if (!verdict?.reduced) throw new Error(`${name}: ${verdict?.summary ?? stderr}`);
  const reduced = Object.values(verdict.reduced.files);
  const [before, after] = [texts, reduced].map((some) => sum(some, (text) => text.length));
  const seconds = ((performance.now() - began) / 1000).toFixed(0);
  console.log(
    `${name}: ${after} bytes against the original's ${before}, in ${trials.length} trials and ${seconds} s`,
  );
  console.log(reduced.join("\n").replace(/^/gm, "    "));
}
