import { existsSync } from "node:fs";
import { resolve } from "node:path";

const args = process.argv.slice(2);
const named = args.filter((word) => word.endsWith(".js"));

/** The bundles to measure: every argument that ends in .js, or else this checkout's. Name two to compare them. */
export const bundles = (named.length > 0 ? named : ["dist/lib/cubisect.js"]).map((path) => resolve(path));
export const otherArguments = args.filter((word) => !named.includes(word));

const missing = bundles.find((path) => !existsSync(path));
if (missing) throw new Error(`${missing} does not exist. Build it with \`npm run build\`.`);

/** Measures the bundles one after another. The tests' fixtures start the one that CUBISECT_TEST_BUNDLE names. */
export async function forEachBundle(measure: (bundle: string) => unknown): Promise<void> {
  for (const bundle of bundles) {
    console.log(`\n${bundle}`);
    process.env.CUBISECT_TEST_BUNDLE = bundle;
    await measure(bundle);
  }
}
