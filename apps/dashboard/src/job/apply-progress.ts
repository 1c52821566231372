import type { Level, Progress, ServiceJob } from "@cubisect/model";

export interface LiveJob extends ServiceJob {
  /** The trials that were seen to start, and have not ended. */
  underWay?: { number: number; level: Level; candidate: string }[];
}

/** The job after an event of its stream. Applying the same event twice changes nothing. */
export function applyProgress(job: LiveJob, progress: Progress): LiveJob {
  const others = (number: number) => job.underWay?.filter((trial) => trial.number !== number) ?? [];
  switch (progress.type) {
    case "started":
      if (job.trials.some(({ number }) => number === progress.number)) return job;
      return { ...job, underWay: [...others(progress.number), progress] };
    case "dropped":
      return { ...job, underWay: others(progress.number) };
    case "trial": {
      const { trial } = progress;
      const trials = [...job.trials.filter(({ number }) => number !== trial.number), trial];
      return { ...job, underWay: others(trial.number), trials: trials.sort((a, b) => a.number - b.number) };
    }
    case "search": {
      const { search } = progress;
      const at = job.searches.findIndex(({ level }) => level === search.level);
      return { ...job, searches: at < 0 ? [...job.searches, search] : job.searches.with(at, search) };
    }
    case "estimate":
      return { ...job, expectedEnd: new Date(Date.now() + progress.secondsLeft * 1000).toISOString() };
    case "verdict":
      return { ...job, verdict: progress.verdict };
  }
}
