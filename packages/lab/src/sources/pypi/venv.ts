import * as z from "zod";
import { readLeftFile } from "../../disk.ts";
import { type Layer, stepIn, toolsOf } from "../../layer.ts";
import { installFailure } from "../../steps/failure.ts";
import type { Executor } from "../../steps/step.ts";
import { normalName } from "./index-page.ts";
import { UV, type Uv } from "./uv.ts";

const ROOT = "/cubisect/python";
export const VENV_PYTHON = `--python=${ROOT}/venv/bin/python`;

const LIST_PACKAGES = `
import glob, importlib.metadata, json
found = importlib.metadata.distributions(path=glob.glob("venv/lib/*/site-packages"))
json.dump([
    {"name": about["Name"], "version": about["Version"],
     "links": [*about.get_all("Project-URL", []), f"Homepage, {about.get('Home-page')}"]}
    for about in (one.metadata for one in found)
], open("installed.json", "w"))`;

const Installed = z.array(z.object({ name: z.string(), version: z.string(), links: z.array(z.string()) }));

export interface Venv {
  layer: Partial<Layer>;
  /** Each package's project links, as "Label, URL". */
  links: Map<string, string[]>;
}

/** A virtual environment. It sees no checkout, so commits with the same dependencies share one. */
export async function installVenv(
  requirements: string[],
  forced: string[],
  below: Layer,
  uv: Uv,
  executor: Executor,
): Promise<Venv> {
  const title = requirements.slice(0, 3).join(", ").replaceAll("==", " ") || "The Python environment";
  const seesConda = "conda:python" in below.versions ? "--system-site-packages" : "";
  const script = `${UV} venv --python=python3 ${seesConda} venv && ${UV} pip install "$@" && python3 -IS list.py`;
  const options = [VENV_PYTHON, "--requirements=requirements.txt", "--overrides=overrides.txt", ...uv.index];
  const files = {
    "requirements.txt": requirements.join("\n"),
    "overrides.txt": forced.join("\n"),
    "list.py": LIST_PACKAGES,
  };
  const namesOwnFiles = requirements.some((line) => line.includes("/cubisect/"));
  const { value, input } = await executor.make({
    title,
    step: stepIn(uv.over(namesOwnFiles ? below : toolsOf(below)), {
      kind: "fetch",
      command: ["sh", "-c", script, "sh", ...options],
      cwd: ROOT,
      inputs: { [ROOT]: { kind: "files", files } },
      output: ROOT,
    }),
    async read(executed, folder) {
      const list = await readLeftFile(folder, "installed.json", 2 ** 24);
      if (!list) throw installFailure(title, executed);
      return Installed.parse(JSON.parse(list.toString()));
    },
  });
  return {
    layer: {
      inputs: { [ROOT]: input },
      programs: [`${ROOT}/venv/bin`],
      env: { VIRTUAL_ENV: `${ROOT}/venv` },
      versions: Object.fromEntries(value.map(({ name, version }) => [`pypi:${normalName(name)}`, version])),
    },
    links: new Map(value.map(({ name, links }) => [normalName(name), links])),
  };
}
