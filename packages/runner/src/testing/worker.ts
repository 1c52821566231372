// A process that runs one command, for tests that choose its user, folder or environment, or kill it.
import { openRunner } from "../index.ts";

const { settings, execution } = JSON.parse(process.argv[2]);
const runner = await openRunner(settings);
console.log(JSON.stringify(await runner.execute(execution)));
await runner.close();
