import type { SassLine, SourceLine } from "@cubisect/model";
import { userPath } from "../layer.ts";

const FRAME = /^\s*\/\/## File "(.*?)", line (\d+)/;
const INSTRUCTION = /^\s*\/\*([0-9a-f]+)\*\/(.*?);/;
const LABEL = /^(\.L_\w+|\$\S+):$/;
const INSTRUCTION_BYTES = 16;
const MAX_BEFORE_CALL = 32;
const MAX_TEXT = 160;

interface Located extends SassLine {
  address?: number;
}

/** One kernel as `nvdisasm --print-code --print-line-info-inline` prints it, less all that depends on its place. */
export function readListing(output: string, symbol: string): SassLine[] {
  const lines: Located[] = [];
  let frames: SourceLine[] = [];
  let place: Omit<SassLine, "text"> = {};
  for (const line of output.split("\n")) {
    const [, file, number] = FRAME.exec(line) ?? [];
    const [, address, instruction] = INSTRUCTION.exec(line) ?? [];
    if (file) frames.push({ file, line: Number(number) });
    else if (address && instruction) {
      if (frames.length > 0) place = placeOf(frames);
      frames = [];
      lines.push({ text: tidied(instruction, symbol), ...place, address: Number.parseInt(address, 16) });
    } else if (LABEL.test(line)) {
      lines.push({ text: tidied(line, symbol) });
      // The compiler's own functions, such as for a division, have no source.
      if (line.startsWith("$")) place = {};
    }
  }
  return withoutPadding(lines).map(({ address: _, ...line }, index) =>
    holdsReturnAddress(lines, index) ? { ...line, text: line.text.replace(/0x\w+$/, "`(return)") } : line,
  );
}

/** `frames` go from the inlined function outwards. */
function placeOf(frames: SourceLine[]): Omit<SassLine, "text"> {
  const named = frames.map(({ file, line }) => ({ file: userPath(file), line }));
  const [source] = named.map(({ file, line }) => ({
    file: file.replace(/^\/.*\/include\/(cccl\/)?/, ""),
    line,
  }));
  return { source, userSource: named.find(({ file }) => !file.startsWith("/")) };
}

function tidied(text: string, symbol: string): string {
  return text
    .replaceAll(`$${symbol}$`, "")
    .replaceAll(`(${symbol})`, "(kernel)")
    .replace(/\$__internal_\d+_\$|\.reuse\b|\(\*".*?"\*\)/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, MAX_TEXT);
}

/** Code ends in a branch to itself, and is filled up with NOPs. */
function withoutPadding(lines: Located[]): Located[] {
  const end = lines.findLastIndex(({ text }) => text !== "NOP" && !text.endsWith(":"));
  const isTrap = lines[end]?.text === `BRA \`(${lines[end - 1]?.text.slice(0, -1)})`;
  return lines.slice(0, isTrap ? end - 1 : end + 1);
}

/** Shortly before a call, the address that follows the call is moved into a register. */
function holdsReturnAddress(lines: Located[], index: number): boolean {
  const [move, ...later] = lines.slice(index, index + MAX_BEFORE_CALL);
  const value = move && /\bMOV R\d+, (0x\w+)$/.exec(move.text)?.[1];
  const callAt = Number(value) - INSTRUCTION_BYTES;
  return later.some(({ text, address }) => address === callAt && text.includes("CALL.REL"));
}
