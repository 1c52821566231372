import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { asAnswered, asReduced, type Job, parseRequest } from "@cubisect/model";
import { commitsToCopy, EXPORTED_REPOSITORY, exportedFiles, printable } from "@cubisect/report";
import { prepareOutFolder } from "../job/out-folder.ts";
import { withoutTilde } from "../job/paths.ts";
import { jobSource } from "./choose-source.ts";
import { withLabOf } from "./job-lab.ts";

export async function exportJob(
  id: string,
  given: string,
  options: { server?: string; json?: boolean },
): Promise<void> {
  const read = asReduced(asAnswered(await jobSource(options).read(id)));
  // Checking the request again keeps a service from naming files outside the folder.
  const job = { ...read, request: parseRequest(read.request) };
  const { repo, commits } = job.request;
  // Nobody else can clone a folder of this machine. One that a service names is not this machine's to read.
  const isLocal = !options.server && repo !== undefined && commits !== undefined && existsSync(repo);
  const files = exportedFiles(job, { hasRepository: isLocal });
  const folder = resolve(withoutTilde(given));
  await prepareOutFolder(given);
  if (isLocal) await copyRepository(job, join(folder, EXPORTED_REPOSITORY));
  for (const { name, bytes, isExecutable } of files) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), bytes, { mode: isExecutable ? 0o777 : 0o666 });
  }

  const names = [...files.map(({ name }) => name), ...(isLocal ? [EXPORTED_REPOSITORY] : [])];
  if (options.json) return console.log(JSON.stringify({ id: job.id, folder, files: names }, null, 2));
  const scripts = names.filter((name) => /^(old|new)\.sh$/.test(name));
  console.log(printable(`Wrote ${given}. Its README.md says how to run ${scripts.join(" and ")}.`));
  if (isLocal)
    console.log(`${EXPORTED_REPOSITORY} holds your repository's files at the commits that they use.`);
}

async function copyRepository(job: Job, copy: string): Promise<void> {
  await withLabOf(job, undefined, (lab) => lab.writeExcerpt(commitsToCopy(job), copy)).catch(
    async (error) => {
      await rm(copy, { recursive: true, force: true });
      throw error;
    },
  );
}
