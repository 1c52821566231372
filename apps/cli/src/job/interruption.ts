import { EXIT } from "../exit.ts";

/** The first signal stops the trials and cleans up. A second exits at once, which also ends the supervisors. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () =>
      controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort(),
    );
  }
  return controller.signal;
}
