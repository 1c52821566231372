import { satisfies, valid, validRange } from "@renovatebot/pep440";
import type { Contents, Requirement } from "../../layer.ts";
import { normalName } from "./index-page.ts";
import { nameIn } from "./requirements.ts";
import type { Venv } from "./venv.ts";

/** Which extras were asked for is not recorded. These are taken to be for a package's own developers. */
const FOR_DEVELOPERS = /extra *== *["'][^"']*(test|dev|doc|lint|typ|\bci\b|bench|example)/;

export function contentsOf({ packages }: Venv): Contents {
  const entries = [...packages].map(([name, { version, requires }]) => [
    `pypi:${name}`,
    { pin: version, requires: requires.filter((line) => !FOR_DEVELOPERS.test(line)).map(requirementIn) },
  ]);
  return Object.fromEntries(entries);
}

function requirementIn(line: string): Requirement {
  const range = line.replace(/;.*/s, "").replace(/^[\w.-]+|\[.*?\]|[()\s]/g, "");
  return {
    id: `pypi:${nameIn(line)}`,
    accepts: (version) =>
      !range || !validRange(range) || !valid(version) || satisfies(version, range, { prereleases: true }),
  };
}

/** The packages that uv found no release of, or could not build. */
export function lackingIn(output: string): string[] {
  const said = output.replace(/[\s│]+/g, " ");
  const found = [
    ...said.matchAll(/(?:no versions? of |Failed to (?:download and )?build `)([\w.-]+)/g),
    ...said.matchAll(
      / ([\w.-]+)(?:\[[^\]]*\])?(?:\{[^}]*\})?(?:==\S+)? (?:was not found in the|has no (?:usable )?wheels)/g,
    ),
  ];
  return found.flatMap(([, name]) => (name ? normalName(name) : []));
}
