import { succeeded } from "@cubisect/model";
import { readLeftFile } from "../../disk.ts";
import { INSIDE } from "../../layer.ts";
import type { Executor, Step } from "../../steps/step.ts";

const LIST = "dependencies";
const MAX_LIST_BYTES = 2 ** 24;

/** Makes every run of the host compiler's preprocessor add the files that it read to one list, at no cost. */
export function listingReads(compiler = "g++"): Step["env"] {
  const list = `${INSIDE.build}/${LIST}`;
  return compiler === "clang++"
    ? { CC_PRINT_HEADERS: "1", CC_PRINT_HEADERS_FILE: list }
    : { SUNPRO_DEPENDENCIES: list };
}

/** With these flags, the preprocessor writes the list that they ask for, and not ours. */
const OWN_LIST = /(^|[,= ])(-M{1,2}[DF]?\b|--(generate|write)-\S*dependencies)/;

// Prints each file that was read, by the name that it was found under and by its real one; then, after a blank
// line, each line that may ask for a file without including it. nvcc's temporary files, tmpxft_…, are gone by now.
const SURVEY = String.raw`
read=$TMPDIR/read
tr -s ' ' '\n' < ${INSIDE.build}/${LIST} | grep -v -e ':$' -e '^\\$' -e '^$' -e '/tmpxft_[^/]*$' |
  sort -u > $read || exit 1
find . -type f >> $read
cat $read
xargs -d '\n' realpath -e -- < $read || exit 1
echo
xargs -d '\n' grep -hIE 'has_include|HAS_INCLUDE|define[ \t]+\w+[ \t]+["<]|\.incbin|# *embed' -- < $read
exit 0`;

export interface Reads {
  /** As the sandbox sees them. */
  files: string[];
  /** Their lines that may ask for other files, such as those with `__has_include`. */
  probes: string;
}

/** What a build read. Gives nothing where that cannot be known in full. `output` is the build's folder. */
export async function readsOf(
  build: Step,
  flags: string[],
  stderr: string,
  output: string,
  executor: Executor,
): Promise<Reads | undefined> {
  if (flags.some((flag) => OWN_LIST.test(flag))) return undefined;
  // A preprocessor that gave up has listed nothing.
  const list =
    !/compilation terminated|fatal error: /.test(stderr) &&
    (await readLeftFile(output, LIST, MAX_LIST_BYTES));
  if (!list) return undefined;
  const { ending, stdout } = await executor.execute({
    ...build,
    command: ["sh", "-c", SURVEY],
    env: { LC_ALL: "C" },
    inputs: { ...build.inputs, [INSIDE.build]: { kind: "files", files: { [LIST]: list.toString() } } },
  });
  if (!succeeded(ending)) return undefined;
  const gap = stdout.indexOf("\n\n");
  return { files: [...new Set(stdout.slice(0, gap).split("\n"))], probes: stdout.slice(gap) };
}
