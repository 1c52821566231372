import type { Files, MachineCodeDiff } from "@cubisect/model";
import type { Fact, KernelDiff, Phrase } from "./document.ts";
import { code, joined, kernelName, pair } from "./spans.ts";

type Counts = MachineCodeDiff["instructions"];

const OPCODES_IN_BRIEF = 3;
const PLACES_IN_BRIEF = 2;
const MAX_SOURCE_TEXT = 100;

export function machineCodeFact(kernels: MachineCodeDiff[], files: Files): Fact {
  return {
    topic: "machine-code",
    label: "Machine code",
    lines: kernels.map(briefly),
    kernelDiffs: kernels.map((kernel) => kernelDiff(kernel, files)),
  };
}

/** "scan: 40 → 44 instructions (+2 STL, +2 LDL), at scan.cu:7". */
function briefly({ kernel, instructions, opcodes, sourceLines, changedLines }: MachineCodeDiff): Phrase {
  if (changedLines.moved === changedLines.total)
    return [kernelName(kernel), `: the same ${count(instructions.to)} instructions, in another order`];
  const most = opcodes.slice(0, OPCODES_IN_BRIEF).map((one) => `${shift(one)} ${opcodeName(one.opcode)}`);
  const places = sourceLines.slice(0, PLACES_IN_BRIEF).map(({ file, line }) => code(`${file}:${line}`));
  const isAll = places.length === sourceLines.length;
  return [
    kernelName(kernel),
    ": ",
    ...amount(instructions, " instructions"),
    ...(most.length > 0 ? [` (${most.join(", ")}${opcodes.length > most.length ? ", …" : ""})`] : []),
    ...(places.length > 0 ? [isAll ? ", at " : ", most of all at ", ...joined(" and ", places)] : []),
  ];
}

function kernelDiff(found: MachineCodeDiff, files: Files): KernelDiff {
  const { kernel, arch, instructions, registers, spillBytes, kinds, opcodes, sourceLines, diff } = found;
  const { total, moved, shown } = found.changedLines;
  const changedKinds = kinds.filter(({ from, to }) => from !== to);
  const summary = [
    { label: "Instructions", lines: [amount(instructions)] },
    { label: "By kind", lines: changedKinds.map((one) => [`${one.kind} `, ...amount(one)]) },
    {
      label: "By opcode",
      lines:
        opcodes.length > 0
          ? [
              joined(
                ", ",
                opcodes.map((one) => `${shift(one)} ${opcodeName(one.opcode)}`),
              ),
            ]
          : [],
    },
    { label: "Registers", lines: registers ? [amount(registers)] : [] },
    { label: "Spills", lines: spillBytes ? [amount(spillBytes, " bytes")] : [] },
    { label: "Source", lines: sourceLines.map((line) => sourceLine(line, files)) },
  ];
  return {
    kernel: joined(" for ", [kernelName(kernel), arch && code(arch)]),
    summary: summary.filter(({ lines }) => lines.length > 0),
    remarks: [
      found.numbering === "renamed"
        ? "The old side's registers are renamed to match the new side's."
        : "Register numbers are left out.",
      ...(moved > 0
        ? [`Of ${count(total)} changed lines, ${moved < total ? count(moved) : "all"} only moved.`]
        : []),
      ...(shown < total ? [`The diff is cut to the ${shown} changed lines that tell most.`] : []),
    ],
    diff,
  };
}

function sourceLine(
  { file, line, removed, added }: MachineCodeDiff["sourceLines"][number],
  files: Files,
): Phrase {
  const text = Object.hasOwn(files, file) ? files[file]?.split("\n")[line - 1]?.trim() : undefined;
  const figures = joined(", ", [
    removed > 0 && `${count(removed)} removed`,
    added > 0 && `${count(added)} added`,
  ]);
  return [
    code(`${file}:${line}`),
    " (",
    ...figures,
    ")",
    ...(text ? [" ", code(text.slice(0, MAX_SOURCE_TEXT))] : []),
  ];
}

function amount({ from, to }: Counts, unit = ""): Phrase {
  return from === to ? [`${count(to)}${unit} on both sides`] : [pair(count(from), `${count(to)}${unit}`)];
}

function shift({ from, to }: Counts): string {
  return `${to < from ? "−" : "+"}${count(Math.abs(to - from))}`;
}

function count(value: number): string {
  return value.toLocaleString("en");
}

/** An opcode is set as cubisect's own words, so nothing else may pass for one. */
function opcodeName(opcode: string): string {
  return opcode.replace(/[^A-Z\d.]/g, "");
}
