import { InputError } from "@cubisect/model";
import { normalName } from "../sources/pypi/index-page.ts";
import { requirementLines } from "../sources/pypi/requirements.ts";
import { joined, type Lockfile } from "./lockfile.ts";

const REQUIREMENT = /^([A-Za-z0-9][\w.-]*)\s*(\[[\w., -]*\])?\s*(\(?\s*[=<>!~]=?[^;]*|@\s*\S+)?\s*(;.*)?$/;
const WHEEL = /([^/\\]+?)-(\d[^-/]*)(?:-[^-/]+){3,4}\.whl\b/;
/** What pip and uv print beside their lists, and the heading of `pip list`. */
const CHATTER = /^(Using Python |WARNING: |DEPRECATION: |\[notice\] |Package +Version\b|[- ]+$)/;

/** Reads `pip freeze`, `pip list`, a requirements.txt, or the pip section of an environment.yml. */
export function readPip(text: string, file: string): Lockfile {
  const lines = requirementLines(text).filter((line) => !CHATTER.test(line));
  const parts = lines.map((line) => readLine(line.replace(/\s+--(hash|config-settings)\b.*/, ""), file));
  const hasIndex = lines.some((line) => /^(-[if]|--((extra-)?index-url|find-links))\b/.test(line));
  const note = `The indexes that ${file} names were not used. To use one, pass it as --registry.`;
  return joined(...parts, { notes: hasIndex ? [note] : [] });
}

function readLine(line: string, file: string): Partial<Lockfile> {
  const included = /^(?:--requirement|--constraint|-[rc])[ =]*(.+)/.exec(line)?.[1];
  if (included) {
    throw new InputError(
      `${file} includes ${included}, which was not sent. Join the two, or save \`pip freeze\`.`,
    );
  }
  const editable = /^(?:--editable|-e)[ =]*(.+)/.exec(line)?.[1];
  if (editable)
    return { local: { [/[#&]egg=([\w.-]+)/.exec(editable)?.[1] ?? withoutLogin(editable)]: editable } };
  if (line.startsWith("-")) return {};

  const [, listed, version, location] = /^(\w[\w.-]*) +(\d\S*)( +\S.*)?$/.exec(line) ?? [];
  if (listed && version)
    return location?.match(/[/\\]/) ? { local: { [listed]: version } } : pinned(listed, version);

  const [, name, extras = "", versions = "", marker = ""] = REQUIREMENT.exec(line) ?? [];
  const place =
    name && !line.endsWith(".whl") ? /^@\s*(.*)/.exec(versions)?.[1] : line.replace(/^\S+\s*@\s*/, "");
  if (name && place === undefined) {
    const exact = /^\(?\s*==\s*(\d[\w.!+-]*)\s*\)?\s*$/.exec(versions)?.[1];
    return pinned(name, exact && !extras ? exact + marker : extras + versions.trim() + marker);
  }
  if (!place || !/[/\\]|^\.|\.whl$/.test(place)) {
    throw new InputError(
      `${file} is not a list of packages that cubisect knows: it has the line "${line.slice(0, 80)}".`,
    );
  }
  return fromPlace(name && !name.endsWith(".whl") ? name : undefined, place, marker);
}

/** A package that is given by where it is. A wheel on the user's disk is taken from the index, by its version. */
function fromPlace(given: string | undefined, place: string, marker: string): Partial<Lockfile> {
  const [, wheel, version] = WHEEL.exec(place.replace(/%2b/gi, "+")) ?? [];
  const name = given ?? wheel ?? /[#&]egg=([\w.-]+)/.exec(place)?.[1];
  if (name && /^(git\+)?https?:\/\//.test(place)) return pinned(name, ` @ ${place}${marker && ` ${marker}`}`);
  return name && version
    ? pinned(name, version + marker)
    : { local: { [name ?? withoutLogin(place)]: place } };
}

function pinned(name: string, pin: string): Partial<Lockfile> {
  return { pins: [{ ecosystem: "pypi", name: normalName(name), pin }] };
}

function withoutLogin(place: string): string {
  return place.replace(/\/\/[^/]*@/, "//");
}
