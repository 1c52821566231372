import { InputError } from "@cubisect/model";
import type { Lookups } from "../../cache/lookups.ts";
import { INSIDE, type Layer, stepIn, toolsOf } from "../../layer.ts";
import type { Executor } from "../../steps/step.ts";
import { normalName } from "../pypi/index-page.ts";
import { findUv, UV } from "../pypi/uv.ts";
import type { Wanted } from "../source.ts";

const PACKAGES = "/cubisect/image-packages";
const MANIFEST = /(^|\/)(requirements[^/]*\.txt|pyproject\.toml|environment\.ya?ml|Project\.toml)$/;

/**
 * Python and Julia packages for a trial in an image. The image's own are what is being tested, so no dependency is
 * resolved: only what the user names is laid over them.
 */
export async function packagesOverImage(
  { pypi, julia }: Record<"pypi" | "julia", Wanted>,
  below: Layer,
  executor: Executor,
  lookups: Lookups,
): Promise<Partial<Layer>> {
  const usesCheckout = ({ isLanguageOwn, checkedOut }: Wanted) =>
    INSIDE.checkout in below.inputs && (isLanguageOwn || checkedOut !== undefined);
  if (usesCheckout(julia)) {
    throw new InputError(
      "A Julia package's commits cannot be laid over an image. Start Julia from a shell script.",
    );
  }
  const { files, registry } = pypi.spec;
  const manifests = Object.keys(files).filter((name) => MANIFEST.test(name));
  const notes = manifests.map(
    (name) => `${name} was not installed, since the image's own packages are tested.`,
  );
  const folders = usesCheckout(pypi) ? [`${INSIDE.checkout}/src`, INSIDE.checkout] : [];
  if (folders.length > 0)
    notes.push("In an image, the checkout and its src folder are on PYTHONPATH, unbuilt.");
  const onPath = (all: string[]): Layer["env"] =>
    all.length > 0 ? { PYTHONPATH: [...all, below.env.PYTHONPATH].filter(Boolean).join(":") } : {};

  const named = Object.entries(pypi.packages);
  if (named.length === 0) return { env: onPath(folders), notes };
  const uv = await findUv(registry, executor, lookups);
  const python = below.substitutes.python3 ?? "python3";
  const options = [`--python=${python}`, `--target=${PACKAGES}`, "--no-deps", ...uv.index];
  const step = stepIn(uv.over(toolsOf(below)), {
    kind: "fetch",
    command: [UV, "pip", "install", ...options, ...named.map((pair) => pair.join("=="))],
    output: PACKAGES,
  });
  const title = named.map((pair) => pair.join(" ")).join(", ");
  const { input } = await executor.make({ title, step, read: () => null });
  return {
    inputs: { [PACKAGES]: input },
    programs: [`${PACKAGES}/bin`],
    env: onPath([...folders, PACKAGES]),
    versions: Object.fromEntries(named.map(([name, version]) => [`pypi:${normalName(name)}`, version])),
    notes: [...notes, "Packages from PyPI were laid over the image without their dependencies."],
  };
}
