import { checkMachine, settingsFrom } from "@cubisect/lab";
import { columns, paintFor } from "@cubisect/report";
import { hasColour } from "./colour.ts";

/** What a machine can test, and the checks that each ability needs: at least one from every inner list. */
const ABILITIES: [string, string[][]][] = [
  ["toolkit releases and conda packages", [["conda-forge"]]],
  ["commits", [["git"]]],
  ["container images", [["sandbox"], ["crane", "conda-forge"]]],
  ["CUDA builds", [["nvcc", "conda-forge"]]],
  ["runs on a GPU", [["GPU"]]],
  ["unchecked GPU faults and kernel times", [["GPU"], ["CUPTI"]]],
  ["diagnoses of GPU faults", [["GPU"], ["compute-sanitizer", "conda-forge"]]],
];
const ESSENTIAL = [["bubblewrap"], ["C++ compiler"]];

export async function doctor({ json }: { json?: boolean }): Promise<void> {
  const { home, sandbox } = settingsFrom(process.env);
  const checks = await checkMachine(home);
  const found = [
    ...checks.filter(({ ok }) => ok).map(({ name }) => name),
    sandbox ? "sandbox" : "bubblewrap",
  ];
  const isMet = (needs: string[][]) =>
    [...ESSENTIAL, ...needs].every((choices) => choices.some((name) => found.includes(name)));
  const abilities = (met: boolean) =>
    ABILITIES.filter(([, needs]) => isMet(needs) === met).map(([what]) => what);
  const [can, cannot] = [abilities(true), abilities(false)];
  process.exitCode = isMet([]) ? 0 : 1;
  if (json) return console.log(JSON.stringify({ home, checks, can, cannot }, null, 2));

  const paint = paintFor(hasColour(process.stdout));
  const rows = checks.map(({ name, ok, detail }) => [
    ok ? paint.green("✓") : paint.yellow("✗"),
    name,
    detail,
  ]);
  console.log(`${columns([...rows, ["", "CUBISECT_HOME", home]]).join("\n")}\n`);
  if (can.length > 0) console.log(`This machine can test: ${can.join("; ")}.`);
  if (cannot.length > 0) console.log(`It cannot do: ${cannot.join("; ")}.`);
}
