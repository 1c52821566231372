import { constants } from "node:os";
import {
  asAnswered,
  asReduced,
  type Ending,
  type Job,
  type Observation,
  parseRequest,
  shortName,
  succeeded,
} from "@cubisect/model";
import { printable } from "@cubisect/report";
import { EXIT } from "../exit.ts";
import { interruption } from "../job/interruption.ts";
import { candidateOf } from "./candidates.ts";
import { jobSource } from "./choose-source.ts";
import { withLabOf } from "./job-lab.ts";

const OUTPUT_LINES = 20;
const SCRIPT_USES: Record<string, string> = { "run-test": "runs the test", "run-build": "builds it again" };

export async function shell(
  id: string,
  words: string[],
  options: { at: string; server?: string },
): Promise<void> {
  const job = forThisMachine(asReduced(asAnswered(await jobSource(options).read(id))));
  const interrupted = interruption();
  process.exitCode = await withLabOf(job, options.server, async (lab, plan) => {
    const { candidate, selection } = await candidateOf(job, options.at.trim(), {
      plan,
      resolve: lab.resolve,
    });
    const name = printable(shortName(candidate));
    const isInteractive = words.length === 0;
    if (isInteractive) console.error(`Preparing ${name}…`);
    const result = await lab.shell(
      { selection },
      {
        command: isInteractive ? undefined : words,
        env: {
          TERM: process.env.TERM ?? "dumb",
          ...(isInteractive && { PS1: `${name.replace(/[^\w.+/-]/g, "_")} \\w \\$ ` }),
        },
        ready(build, scripts) {
          if (!succeeded(build.ending))
            console.error(`${lastLines(build)}\ncubisect: The build fails at ${name}.`);
          const uses = scripts.map((script) => `\`${script}\` ${SCRIPT_USES[script]}`);
          if (isInteractive)
            console.error(`${uses.join(", and ")}. What you change here is lost when you exit.`);
        },
      },
      interrupted,
    );
    if ("ending" in result) return statusOf(result.ending);
    const { failure } = result;
    console.error(
      `${lastLines(failure)}\ncubisect: ${name} cannot be set up. ${printable(failure.obstacle ?? "")}`.trim(),
    );
    return EXIT.untestable;
  }).catch((error) => {
    if (interrupted.aborted) return EXIT.interrupted;
    throw error;
  });
}

/** The program is built for the architecture that the job built for, even where this machine has another GPU or none. */
function forThisMachine(job: Job): Job {
  const built = job.trials.map(({ observation }) => observation.environment?.arch);
  const [arch, another] = new Set(built.filter(Boolean));
  return { ...job, request: parseRequest({ ...job.request, ...(arch && !another && { arch }) }) };
}

function lastLines({ stdout, stderr }: Observation): string {
  return printable(stdout + stderr)
    .trimEnd()
    .split("\n")
    .slice(-OUTPUT_LINES)
    .join("\n");
}

function statusOf(ending: Ending): number {
  if (ending.kind === "exited") return ending.code;
  if (ending.kind === "signalled") return 128 + (constants.signals[ending.signal as NodeJS.Signals] ?? 0);
  console.error(`cubisect: The sandbox went over its limit on ${ending.limit}, and was ended.`);
  return EXIT.failed;
}
