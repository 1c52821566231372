const MIN_MATCH = 4;

/** Expands one LZ4 block into `output`. The block is a stranger's, so nothing is done past the end of either. */
export function expandLz4(block: Buffer, output: Buffer): Buffer {
  let [read, written] = [0, 0];
  const lengthFrom = (nibble: number) => {
    let length = nibble;
    for (let goesOn = nibble === 15; goesOn; goesOn = block[read++] === 255) length += block.readUInt8(read);
    return length;
  };
  while (read < block.length && written < output.length) {
    const token = block.readUInt8(read++);
    const literals = lengthFrom(token >> 4);
    written += block.copy(output, written, read, read + literals);
    read += literals;
    if (read >= block.length) break;
    const distance = block.readUInt16LE(read);
    read += 2;
    const end = Math.min(output.length, written + lengthFrom(token & 15) + MIN_MATCH);
    // A match may overlap what it writes, so it is copied byte by byte.
    for (; written < end; written++) output[written] = output.readUInt8(written - distance);
  }
  return output;
}
