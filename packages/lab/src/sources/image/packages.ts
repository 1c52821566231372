import { basename, dirname, join } from "node:path";
import glob from "fast-glob";
import { entriesOf, readLeftFile } from "../../disk.ts";
import { normalName } from "../pypi/index-page.ts";
import { findInImage } from "./files.ts";

type Installed = [id: string, version: string];

const MAX_LIST_BYTES = 2 ** 26;
const MAX_NAME = 200;
/** Download caches and vendored copies hold packages that are not installed. */
const NOT_INSTALLED = ["**/{pkgs,.cache,_vendor,vendor,node_modules}/**"];

/** The version of each package in an unpacked image. One that several environments hold has all its versions. */
export async function packagesIn(root: string): Promise<Record<string, string>> {
  const options = {
    cwd: root,
    dot: true,
    onlyFiles: false,
    followSymbolicLinks: false,
    suppressErrors: true,
  };
  const patterns = ["**/*.{dist,egg}-info", "**/conda-meta/*.json"];
  const records = await glob(patterns, { ...options, ignore: NOT_INSTALLED });
  const installed = [...(await debianPackages(root)), ...(await alpinePackages(root))];
  for (const path of records) {
    installed.push(...(path.endsWith(".json") ? condaPackage(path) : await pythonPackage(root, path)));
  }

  const versions = new Map<string, Set<string>>();
  for (const [id, version] of installed) {
    if (id.length + version.length <= MAX_NAME) versions.set(id, new Set(versions.get(id)).add(version));
  }
  return Object.fromEntries([...versions].map(([id, all]) => [id, [...all].sort().join(", ")]));
}

async function debianPackages(root: string): Promise<Installed[]> {
  // An image with no package manager has a file for each package.
  const singles = findInImage(root, "/var/lib/dpkg/status.d");
  const names = ["status", ...(singles ? entriesOf(singles) : []).map(({ name }) => `status.d/${name}`)];
  const installed: Installed[] = [];
  for (const name of names) {
    const paragraphs = (await textOf(root, `/var/lib/dpkg/${name}`)).split("\n\n");
    const present = paragraphs.filter((one) => !/^Status: .* (not-installed|config-files)$/m.test(one));
    installed.push(...present.flatMap((one) => named("deb", field(one, "Package"), field(one, "Version"))));
  }
  return installed;
}

async function alpinePackages(root: string): Promise<Installed[]> {
  const paragraphs = (await textOf(root, "/lib/apk/db/installed")).split("\n\n");
  return paragraphs.flatMap((one) => named("apk", field(one, "P"), field(one, "V")));
}

function condaPackage(path: string): Installed[] {
  const [, name, version] = /^(.+)-([^-]+)-[^-]+\.json$/.exec(basename(path)) ?? [];
  return named("conda", name, version);
}

/** An old installer leaves one file in place of the folder. */
async function pythonPackage(root: string, path: string): Promise<Installed[]> {
  const about =
    (await textOf(root, join(path, path.endsWith(".dist-info") ? "METADATA" : "PKG-INFO"))) ||
    (await textOf(root, path));
  const [inPath, versionInPath] = basename(path)
    .replace(/\.\w+-info$/, "")
    .split("-");
  const name = field(about, "Name") ?? inPath;
  return named("pypi", name && normalName(name), field(about, "Version") ?? versionInPath);
}

function named(ecosystem: string, name: string | undefined, version: string | undefined): Installed[] {
  return name && version ? [[`${ecosystem}:${name}`, version]] : [];
}

function field(paragraph: string, name: string): string | undefined {
  return new RegExp(`^${name}: *(\\S+)`, "m").exec(paragraph)?.[1];
}

/** Empty where the image has no such file. */
async function textOf(root: string, path: string): Promise<string> {
  const file = findInImage(root, path);
  const bytes = file && (await readLeftFile(dirname(file), basename(file), MAX_LIST_BYTES));
  return bytes ? bytes.toString() : "";
}
