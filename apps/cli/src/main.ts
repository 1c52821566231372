#!/usr/bin/env node
import { InputError } from "@cubisect/model/input-error";
import { CommanderError } from "commander";
import { EXIT } from "./exit.ts";
import { buildProgram } from "./program.ts";

// A reader such as `head` may leave before we have finished.
process.stdout.on("error", () => {});
// After a lost login there is no terminal, and the job must still record its end.
process.stderr.on("error", () => {});

try {
  await buildProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode && EXIT.badInput;
  } else {
    console.error(
      process.env.CUBISECT_DEBUG || !(error instanceof Error) ? error : `cubisect: ${error.message}`,
    );
    process.exitCode = error instanceof InputError ? EXIT.badInput : EXIT.inconclusive;
  }
}
