// How long the command takes to start, against a Node that does nothing.
// Usage: npx tsx bench/start.ts [BUNDLE.js]...
import { execFileSync } from "node:child_process";
import { median, range } from "d3-array";
import { bundles } from "./bundles.ts";

const TARGET = 3;
const commands = [
  ["--eval", ""],
  ...bundles.flatMap((bundle) => [
    [bundle, "--version"],
    [bundle, "bisect", "--help"],
  ]),
];

const rounds = range(41).map(() =>
  commands.map((words) => {
    const began = performance.now();
    // NODE_EXTRA_CA_CERTS, for one, would slow both sides and flatter the ratio.
    execFileSync(process.execPath, words, { env: {} });
    return performance.now() - began;
  }),
);
const [bare, ...times] = commands.map((_, at) => median(rounds, (round) => round[at]));
for (const [at, time] of times.entries()) {
  const met = time / bare < TARGET;
  console.log(
    `${commands[at + 1].join(" ")}: ${time.toFixed(0)} ms, ${(time / bare).toFixed(2)} times ` +
      `Node's ${bare.toFixed(0)} ms (under ${TARGET}: ${met ? "met" : "MISSED"})`,
  );
  if (!met) process.exitCode = 1;
}
