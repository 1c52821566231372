import type { Command } from "commander";

/** Each command is loaded when it is called, so that the others start quickly. */
export function addServiceCommands(program: Command): void {
  program
    .command("serve")
    .description("run the service: its API, its dashboard and a worker")
    .option("--port <N>", "the port to listen on; 0 picks a free one (default: CUBISECT_PORT, or 8080)")
    .option("--host <ADDRESS>", "the address to listen on (default: CUBISECT_HOST, or 127.0.0.1)")
    .option("--no-worker", "leave the trials to `cubisect worker`")
    .action(async (options) => (await import("./serve.ts")).serve(options));

  program
    .command("worker")
    .description("take jobs and trials from a service, and run them on this machine")
    .option("--server <URL>", "reach the service over HTTP alone, with a worker's token in CUBISECT_TOKEN")
    .option("--idle <SECONDS>", "leave after this long without a trial")
    .option("--health-port <N>", "answer a container's probes on this port")
    .action(async (options) => (await import("./work.ts")).work(options));

  program
    .command("pool")
    .description("start workers on a cluster while a service has trials for them")
    .command("slurm")
    .description("submit workers to Slurm, with a worker's token in CUBISECT_TOKEN")
    .argument("[SBATCH OPTIONS...]", "after --, such as --gres=gpu:1 --time=4:00:00")
    .requiredOption("--server <URL>", "the service, as the nodes reach it")
    .option("--max <N>", "the most workers at once", "4")
    .option("--idle <SECONDS>", "how long a worker stays without a trial", "30")
    .action(async (words, options) => (await import("./pool/pool.ts")).poolSlurm(words, options));

  program
    .command("backup <FILE>")
    .description("save the embedded database: jobs, trials and tokens")
    .action(async (file) => (await import("./backup.ts")).backup(file));
  program
    .command("restore <FILE>")
    .description("make the embedded database from a backup")
    .action(async (file) => (await import("./backup.ts")).restore(file));

  const token = program.command("token").description("make, list and revoke a service's tokens");
  token
    .command("create <name>")
    .description("make a token, and print it this once")
    .option("--role <ROLE>", "reader, submitter, admin or worker", "submitter")
    .action(async (name, { role }) => (await import("./token.ts")).create(name, role));
  token
    .command("list")
    .description("list the tokens' names and roles")
    .option("--json", "print JSON")
    .action(async (options) => (await import("./token.ts")).list(options));
  token
    .command("revoke <name>")
    .description("make a token stop working, at once")
    .action(async (name) => (await import("./token.ts")).revoke(name));
}
