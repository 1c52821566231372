// Bundles the CLI, with all that it starts, into dist/. The bundle has no dependencies at run time.
import { cpSync, existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";
import { build as buildPages } from "vite";
import { generateClient } from "./prisma.mjs";

/** Source finds each of these at `../NAME` from its own `src/`, and so does the bundle from `dist/lib/`. */
const ASSETS = {
  native: "packages/runner/native",
  migrations: "prisma/migrations",
  grammars: "packages/syntax/grammars",
};

const out = process.argv[2] ?? "dist";
rmSync(out, { recursive: true, force: true });
generateClient();
await build({
  entryPoints: { cubisect: "apps/cli/src/main.ts" },
  outdir: `${out}/lib`,
  bundle: true,
  // Each command loads only its own code, which keeps the start quick.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["pg-native"],
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  logLevel: "warning",
});
for (const [name, folder] of Object.entries(ASSETS)) {
  if (existsSync(folder)) cpSync(folder, `${out}/${name}`, { recursive: true, dereference: true });
}
// Under any other value, such as a test runner's, React's slow development build would be taken.
process.env.NODE_ENV = "production";
await buildPages({
  root: "apps/dashboard",
  logLevel: "warn",
  build: { outDir: resolve(out, "dashboard"), emptyOutDir: true },
});
