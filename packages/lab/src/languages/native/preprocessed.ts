import { type Files, MAX_REPRODUCER_BYTES } from "@cubisect/model";

const MARKER = /^# \d+ "(.*)"((?: \d)*)$/;
/** The toolkit's own headers belong to its compiler, but these are libraries that merely come with it. */
const BUNDLED = /\/include\/(cccl|thrust|cub|cuda|nv)\//;
const SYSTEM = /^\/usr\/|\/(sysroot|lib\/gcc|lib\/clang|include\/c\+\+)\/|^<.*>$/;

/**
 * Makes each source whole from the output of `-E -dI`: libraries' headers are in its text, and the system's and the
 * toolkit's are still included. Gives nothing if the result is too large for a reproducer.
 */
export function inlinedSources(output: string, sources: string[], toolkit?: string): Files | undefined {
  const isInlined = (file: string) =>
    BUNDLED.test(file) || !(SYSTEM.test(file) || (toolkit !== undefined && file.startsWith(`${toolkit}/`)));
  const texts = new Map(sources.map((name): [string, string[]] => [name, []]));
  let text: string[] = [];
  /** For each header that is open, whether its lines are taken. */
  const open: boolean[] = [];
  let isInSource = false;
  let include: string | undefined;
  for (const line of output.split("\n")) {
    const isTaken = open.at(-1) ?? isInSource;
    const [, file, flags = ""] = MARKER.exec(line) ?? [];
    if (file === undefined) {
      include = line.startsWith("#include") ? line : line.trim() ? undefined : include;
      if (isTaken && !/^\s*$|^#include|^#pragma (GCC|clang) system_header/.test(line)) text.push(line);
    } else if (flags.startsWith(" 1")) {
      if (isTaken && include && !isInlined(file)) text.push(include);
      open.push(isTaken && isInlined(file));
    } else if (flags.startsWith(" 2")) {
      open.pop();
    } else if (open.length === 0) {
      isInSource = texts.has(file);
      text = texts.get(file) ?? text;
    }
  }
  const files = Object.fromEntries([...texts].map(([name, lines]) => [name, `${lines.join("\n")}\n`]));
  return Buffer.byteLength(Object.values(files).join("")) <= MAX_REPRODUCER_BYTES ? files : undefined;
}
