/** Reads the kernels of a cubin, which is a 64-bit ELF file. */

export interface CubinKernel {
  symbol: string;
  /** Its place in the symbol table, by which nvdisasm picks it. */
  index: number;
  /** With the functions that were compiled together with it. */
  code: Buffer;
  /** 90 for `sm_90`. */
  sm: number;
  /** It has yet to go through the device link. */
  isRelocatable: boolean;
  cubin: Buffer;
}

const ELF_MAGIC = 0x7f454c46;
const MACHINE_CUDA = 190;
const TYPE_RELOCATABLE = 1;
const SECTION_SYMBOLS = 2;
const SYMBOL_FUNCTION = 2;
const SYMBOL_IS_KERNEL = 0x10;
const [SECTION_BYTES, SYMBOL_BYTES] = [64, 24];
const MAX_SYMBOL_BYTES = 16_384;

export function isCubin(file: Buffer): boolean {
  return file.length >= 64 && file.readUInt32BE(0) === ELF_MAGIC && file.readUInt16LE(18) === MACHINE_CUDA;
}

/** A damaged file throws. */
export function* kernelsIn(cubin: Buffer): Generator<CubinKernel> {
  const section = (index: number) => {
    const header = cubin.subarray(cubin.readUInt32LE(40) + index * SECTION_BYTES);
    const start = header.readUInt32LE(24);
    const bytes = cubin.subarray(start, start + header.readUInt32LE(32));
    return { type: header.readUInt32LE(4), link: header.readUInt32LE(40), bytes };
  };
  const sections = Array.from({ length: cubin.readUInt16LE(60) }, (_, index) => section(index));
  const symbols = sections.find(({ type }) => type === SECTION_SYMBOLS);
  if (!symbols) return;
  const names = section(symbols.link).bytes;
  // Version 8 of the format moved the architecture to the second byte of the flags.
  const sm = cubin.readUInt8(cubin.readUInt8(8) >= 8 ? 49 : 48);
  const isRelocatable = cubin.readUInt16LE(16) === TYPE_RELOCATABLE;

  for (let index = 0; (index + 1) * SYMBOL_BYTES <= symbols.bytes.length; index++) {
    const entry = symbols.bytes.subarray(index * SYMBOL_BYTES);
    const isKernel = (entry.readUInt8(4) & 15) === SYMBOL_FUNCTION && entry.readUInt8(5) & SYMBOL_IS_KERNEL;
    const code = sections[entry.readUInt16LE(6)]?.bytes;
    if (!isKernel || !code?.length) continue;
    const name = names.subarray(entry.readUInt32LE(0)).subarray(0, MAX_SYMBOL_BYTES);
    const symbol = name.toString("latin1", 0, name.indexOf(0));
    // The symbol becomes an argument of c++filt.
    if (/^[\w$]+$/.test(symbol)) yield { symbol, index, code, sm, isRelocatable, cubin };
  }
}
