// What `npm start`, `npm test` and an install from git do first, so that each works on a fresh clone.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

export const BUNDLE = `${process.cwd()}/dist/lib/cubisect.js`;

// The second line undoes a --global that an outer npm has left in the environment.
const INSTALL = `ci --ignore-scripts --no-audit --no-fund --loglevel=error
  --global=false --location=project --prefix=.`.split(/\s+/);

/** Gives whether it succeeded. */
export function run(program, args) {
  return spawnSync(program, args, { stdio: "inherit" }).status === 0;
}

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** When anything in a folder last changed. A folder's own time tells of files that were removed. */
function lastChangeIn(folder) {
  const times = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules")
    .map((entry) => (entry.isDirectory() ? lastChangeIn : changedAt)(`${folder}/${entry.name}`));
  return Math.max(changedAt(folder), ...times);
}

function isBuilt() {
  const folders = ["apps", "packages", "prisma", "scripts"].map(lastChangeIn);
  const files = ["package.json", "node_modules/.package-lock.json"].map(changedAt);
  // The pages are the build's last step.
  return changedAt("dist/dashboard/index.html") > 0 && changedAt(BUNDLE) > Math.max(...folders, ...files);
}

/** Does only what is out of date. The build needs no `devDependencies`, which are half of all that is installed. */
export function installAndBuild({ withTestTools = true } = {}) {
  const isInstalled = changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json");
  const install = [...INSTALL, ...(withTestTools ? ["--include=dev"] : ["--include=prod", "--omit=dev"])];
  if (!(isInstalled || run("npm", install))) process.exit(1);
  if (!(isBuilt() || run(process.execPath, ["scripts/build.mjs"]))) process.exit(1);
}
