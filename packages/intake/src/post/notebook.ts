const SHELL_LINE =
  /^\s*! ?(?=(pip3?|uv|conda|mamba|apt(-get)?|nvidia-smi|nvcc|python3?|git|wget|curl|ls|cat|cd)\b|\.\/)/;
const MAGIC =
  /^\s*%%?(?=(pip|conda|time|timeit|capture|load_ext|matplotlib|autoreload|env|cd|cuda|cu|writefile|file)\b)/;

/**
 * Takes the lines that only a notebook understands out of pasted cells. They come back as a shell's commands, since
 * they name versions and flags. A file that a cell writes is named by a comment.
 */
export function withoutNotebookLines(lines: string[]): { lines: string[]; commands: string[] } {
  const commands: string[] = [];
  const kept = lines.flatMap((line) => {
    const sign = SHELL_LINE.exec(line) ?? MAGIC.exec(line);
    if (!sign) return [line];
    const rest = line.slice(sign[0].length);
    const timed = /^time(?:it)? +(?:-[nr] *\d+ +)*(?=[^-\s])/.exec(rest);
    if (timed) return [/^\s*/.exec(line) + rest.slice(timed[0].length)];
    const written = /^(?:write)?file +(\S+)/.exec(rest)?.[1];
    if (written) return [`$ cat > ${written}`];
    commands.push(`$ ${rest}`);
    return [];
  });
  return { lines: kept, commands };
}
