import { dirname } from "node:path";
import which from "which";
import { runOnHost } from "../disk.ts";
import type { Layer } from "../layer.ts";
import type { Interpreter } from "./source.ts";

/** The program is asked where it lives, since what is on the PATH is often a launcher such as pyenv. */
export async function interpreterLayer({ name, probe }: Interpreter): Promise<Partial<Layer>> {
  const [program, ...words] = probe;
  const found = await which(program, { nothrow: true });
  const answer = found && (await runOnHost(found, words).catch(() => undefined));
  const [version, programs, ...more] = answer ? answer.stdout.trim().split("\n") : [];
  if (!version || !programs) return { needs: [name] };
  const folders = [
    dirname(programs) === "/" ? programs : dirname(programs),
    ...more.filter((one) => one !== "/"),
  ];
  return {
    inputs: Object.fromEntries(folders.map((path) => [path, { kind: "host", path, stamp: version }])),
    programs: [programs],
    versions: { [name]: version },
  };
}
