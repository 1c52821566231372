/**
 * Takes cubins out of the fat binaries in a program, a library or an object. cuobjdump would not do: each release
 * refuses some other releases' cubins, and it gives two cubins of one program the same file name.
 */
import { decompress as expandZstd } from "fzstd";
import { isCubin } from "./cubin.ts";
import { expandLz4 } from "./lz4.ts";

/** The magic number, the version, and the size of this header. */
const HEADER = Buffer.from("50ed55ba01001000", "hex");
const HEADER_BYTES = 16;
const ENTRY_BYTES = 64;
const KIND_CUBIN = 2;
const [LZ4, ZSTD] = [0x2000, 0x8000];
const MAX_CUBIN_BYTES = 2 ** 26;

/** The cubins that a file holds or is, in its order. A damaged one throws. */
export function* cubinsIn(file: Buffer): Generator<Buffer> {
  if (isCubin(file)) return yield file;
  for (let at = file.indexOf(HEADER); at >= 0; at = file.indexOf(HEADER, at)) {
    const end = at + HEADER_BYTES + Number(file.readBigUInt64LE(at + HEADER.length));
    at += HEADER_BYTES;
    if (end > file.length) continue;
    while (at + ENTRY_BYTES <= end) {
      const entry = file.subarray(at, end);
      const [start, size] = [entry.readUInt32LE(4), entry.readUInt32LE(8)];
      if (entry.readUInt16LE(0) === KIND_CUBIN) {
        const cubin = expanded(entry, entry.subarray(start, start + size));
        if (cubin && isCubin(cubin)) yield cubin;
      }
      at += Math.max(start, ENTRY_BYTES) + size;
    }
  }
}

function expanded(entry: Buffer, payload: Buffer): Buffer | undefined {
  const flags = entry.readUInt32LE(40);
  if (!(flags & (LZ4 | ZSTD))) return payload;
  const [packed, size] = [payload.subarray(0, entry.readUInt32LE(16)), entry.readUInt32LE(56)];
  if (size > MAX_CUBIN_BYTES) return undefined;
  const output = Buffer.alloc(size);
  if (flags & LZ4) expandLz4(packed, output);
  else expandZstd(packed, output);
  return output;
}
