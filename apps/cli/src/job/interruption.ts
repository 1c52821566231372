import { EXIT } from "../exit.ts";

/** The first signal stops the trials and cleans up. A second exits at once, which also ends the supervisors. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () =>
      controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort(),
    );
  }
  if (process.stderr.isTTY) process.once("SIGHUP", () => process.once("exit", endByHangUp));
  return controller.signal;
}

/** At a normal exit Node restores the terminal's settings, and aborts if that terminal is gone. */
function endByHangUp(): void {
  process.removeAllListeners("SIGHUP").kill(process.pid, "SIGHUP");
}
