// Lints, checks types, runs the tests, and ends with one line that counts them. Arguments pick test files.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BUNDLE, installAndBuild, run } from "./setup.mjs";

// Node reads extra certificates at every start, which takes longer than many a test. OpenSSL's it reads when needed.
const { NODE_EXTRA_CA_CERTS, SSL_CERT_FILE, NODE_OPTIONS = "" } = process.env;
if (NODE_EXTRA_CA_CERTS && NODE_EXTRA_CA_CERTS === SSL_CERT_FILE) {
  delete process.env.NODE_EXTRA_CA_CERTS;
  process.env.NODE_OPTIONS = `${NODE_OPTIONS} --use-openssl-ca`.trim();
}
// Tests keep out of the user's own home, and share one, so that each toolkit is installed once.
process.env.CUBISECT_HOME =
  process.env.CUBISECT_TEST_HOME ?? join(tmpdir(), `cubisect-test-home-${process.getuid()}`);
process.env.CUBISECT_TEST_BUNDLE = BUNDLE;

installAndBuild();
// This builds the runner beside the checks. Otherwise each of the first tests would build it.
const runnerBuilt = once(spawn(process.execPath, [BUNDLE, "doctor"], { stdio: "ignore" }), "exit");
const tool = (name, args) => run(`node_modules/.bin/${name}`, args);
const checks = [
  tool("biome", ["ci", "--error-on-warnings"]),
  tool("tsc", ["--project", "tsconfig.json"]),
  tool("tsc", ["--project", "apps/dashboard/tsconfig.json"]),
];
await runnerBuilt;

const folder = mkdtempSync(join(tmpdir(), "cubisect-report-"));
const report = join(folder, "report.json");
const reporters = ["--reporter=default", "--reporter=json", `--outputFile=${report}`];
const hasPassed = tool("vitest", ["run", ...reporters, ...process.argv.slice(2)]);
const counts = existsSync(report) ? JSON.parse(readFileSync(report, "utf8")) : {};
rmSync(folder, { recursive: true });

const { numPassedTests = 0, numFailedTests = 0, numPendingTests = 0 } = counts;
// A file that cannot be loaded has no failed test.
const failed = checks.filter((ok) => !ok).length + Math.max(numFailedTests, hasPassed ? 0 : 1);
if (numPendingTests > 0) console.log(`${numPendingTests} skipped`);
console.log(`${numPassedTests + checks.filter(Boolean).length} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
