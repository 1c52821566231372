import type { Job, JobRequest, Level, Progress, SearchView, Trial, Verdict } from "@cubisect/model";
import { paintFor, printable, roughly, stripLines, trialLine, trialName } from "@cubisect/report";
import { createLogUpdate } from "log-update";
import { hasColour } from "../colour.ts";

export interface Display {
  report(progress: Progress): void;
  /** Prints a line that the live display does not erase. The same message twice in a row is printed once. */
  say(message: string): void;
  known(): Pick<Job, "verdict" | "searches" | "trials">;
  close(): void;
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const RECENT_TRIALS = 5;
const NEWS_SECONDS = 30;

/** Shows progress as a live display on a terminal, or else as one plain line for each trial. A resumed job starts from what it had. */
export function showProgress(request: JobRequest, stream: NodeJS.WriteStream, earlier?: Job): Display {
  const paint = paintFor(hasColour(stream));
  const draw =
    stream.isTTY && process.env.TERM !== "dumb" ? createLogUpdate(stream, { showCursor: true }) : undefined;
  const trials = new Map<number, Trial>(earlier?.trials.map((trial) => [trial.number, trial]));
  const searches = new Map<Level, SearchView>(earlier?.searches.map((search) => [search.level, search]));
  const running = new Map<number, string>();
  const startedAt = Date.now();
  let verdict: Verdict | null = earlier?.verdict ?? null;
  let unprintedSummary: string | undefined;
  let lastMessage: string | undefined;
  let expectedEnd: number | undefined;

  const known = () => ({ verdict, searches: [...searches.values()], trials: [...trials.values()] });
  const say = (message: string) => {
    if (message === lastMessage) return;
    lastMessage = message;
    draw?.clear();
    stream.write(`${printable(message)}\n`);
  };
  const repeats = new Map<string, number>();
  // A flaky failure takes hundreds of runs, so identical results are logged only the 1st, 4th, 16th… time.
  const log = (trial: Trial) => {
    const key = JSON.stringify([trial.level, trial.order, trial.outcome]);
    const count = (repeats.get(key) ?? 0) + 1;
    repeats.set(key, count);
    const line = trialLine(trial, request.metric, paint);
    if (count === 1 || request.metric) stream.write(`${line}\n`);
    else if (Number.isInteger(Math.log2(count) / 2)) stream.write(`${line} (${count} times)\n`);
  };
  // The engine often judges a trial again right after reporting it, so its line waits for the next event.
  const unlogged = new Map<number, Trial>();
  const flush = () => {
    for (const trial of unlogged.values()) log(trial);
    unlogged.clear();
  };
  // Plain lines give the first estimate, and then only one that is far from the last that they gave.
  const expect = (secondsLeft: number) => {
    const before = expectedEnd === undefined ? undefined : (expectedEnd - Date.now()) / 1000;
    const isNews =
      before === undefined || Math.abs(secondsLeft - before) > Math.max(NEWS_SECONDS, before / 2);
    if (!draw && !isNews) return;
    expectedEnd = Date.now() + secondsLeft * 1000;
    if (!draw) say(`The job has ${roughly(secondsLeft)} left.`);
  };
  const frame = () => {
    const elapsed = Date.now() - startedAt;
    const doing = running.size > 0 ? `testing ${[...running.values()].join(", ")}` : "preparing";
    const left =
      expectedEnd && expectedEnd > Date.now() ? `, ${roughly((expectedEnd - Date.now()) / 1000)} left` : "";
    const count = paint.dim(`${trials.size} done, ${Math.floor(elapsed / 1000)} s${left}`);
    return [
      ...[...trials.values()].slice(-RECENT_TRIALS).map((trial) => trialLine(trial, request.metric, paint)),
      ...stripLines({ ...known(), request }, paint),
      `${paint.cyan(SPINNER[Math.floor(elapsed / FRAME_MS) % SPINNER.length])} ${doing}  ${count}`,
    ].join("\n");
  };
  const timer = draw && setInterval(() => draw(frame()), FRAME_MS);

  return {
    known,
    say,
    report(progress) {
      if (progress.type !== "trial") flush();
      switch (progress.type) {
        case "started":
          // A verdict that is followed by more trials is a partial answer, so its summary is printed now.
          if (unprintedSummary) say(unprintedSummary);
          unprintedSummary = undefined;
          return running.set(progress.number, trialName(progress));
        case "dropped":
          return running.delete(progress.number);
        case "search":
          return searches.set(progress.search.level, progress.search);
        case "estimate":
          return expect(progress.secondsLeft);
        case "verdict":
          if (progress.verdict.summary !== verdict?.summary) unprintedSummary = progress.verdict.summary;
          verdict = progress.verdict;
          return;
        case "trial": {
          const { trial } = progress;
          const isNews = unlogged.has(trial.number) || trials.get(trial.number)?.outcome !== trial.outcome;
          if (!draw && isNews) unlogged.set(trial.number, trial);
          running.delete(trial.number);
          return trials.set(trial.number, trial);
        }
      }
    },
    close() {
      flush();
      clearInterval(timer);
      draw?.clear();
    },
  };
}
