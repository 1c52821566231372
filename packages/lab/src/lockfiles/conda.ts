import { InputError } from "@cubisect/model";
import { readEnvironment } from "../sources/conda/environment-file.ts";
import { nameInSpec } from "../sources/conda/specs.ts";
import { normalName } from "../sources/pypi/index-page.ts";
import { joined, type Lockfile, type Pin } from "./lockfile.ts";
import { readPip } from "./pip.ts";

/** What micromamba prints above its list. */
const HEADING = /^(#|@EXPLICIT|List of packages in environment|Name +Version +Build|─)/;
const DOWNLOAD = /\/([^/]+)-([^-/]+)-([^-/]+)\.(?:conda|tar\.bz2)(?:#.*)?$/;

export function isCondaList(text: string): boolean {
  return /^(@EXPLICIT|# packages in environment|# platform: \w+-\w+|List of packages in environment|\w[\w.+-]*=\d)/m.test(
    text,
  );
}

/** Reads `conda list`, with `--export`, with `--explicit` or as a table. */
export function readCondaList(text: string, file: string): Lockfile {
  const lines = text.split("\n").map((line) => line.replace(/\s#.*/, "").trim());
  const pins = lines.filter((line) => line && !HEADING.test(line)).map((line) => pinOf(line, file));
  return joined({ pins });
}

export async function readEnvironmentFile(text: string, file: string): Promise<Lockfile> {
  const { specs, pip, notes } = await readEnvironment(text, file);
  return joined({ pins: specs.map((spec) => pinOf(spec, file)), notes }, readPip(pip.join("\n"), file));
}

function pinOf(line: string, file: string): Pin {
  const spec = line.replace(/^\S*::/, "");
  const [, name, version, build] =
    DOWNLOAD.exec(line.replace(/%2b/gi, "+").replaceAll("%21", "!")) ??
    /^([\w.+-]+)(?:==?| +)(\d[\w.!+]*)[= ] *([\w.*+<>]+)(?: +\S+)?$/.exec(spec) ??
    [];
  if (name && version) {
    // conda lists what pip has installed too.
    if (build === "pypi_0" || build === "<pip>")
      return { ecosystem: "pypi", name: normalName(name), pin: version };
    return { ecosystem: "conda", name: name.toLowerCase(), pin: `${version}=${build}` };
  }
  const rest = spec.slice(nameInSpec(spec).length);
  if (!/^\w/.test(spec) || !/^\s*([=<>!~[\d*].*)?$/.test(rest)) {
    throw new InputError(`${file} is not a list of conda packages: it has the line "${line.slice(0, 80)}".`);
  }
  return { ecosystem: "conda", name: nameInSpec(spec), pin: rest };
}
