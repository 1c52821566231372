import type { OpenTask } from "@cubisect/store";

/** A job that was running on this many workers when they died may be what kills them. */
const SUSPECT_CRASHES = 2;
const REMEMBERED = 1000;

/** Decides whose task a worker takes next, so that no submitter starves another, nor a long job a short one. */
export class FairScheduler {
  /** Submitters and jobs, least recently served first. */
  #served: string[] = [];

  /** `tasks` holds those that are running anywhere and those that this worker could take, oldest first. */
  next(tasks: OpenTask[], workerId: string): OpenTask | undefined {
    const underWay = tasks.filter((task) => task.workerId);
    // A worker runs one suspect job at a time, so that a crash is not also counted against a harmless one.
    const suspect = underWay.find((task) => task.workerId === workerId && task.crashes >= SUSPECT_CRASHES);
    const open = tasks.filter(
      (task) =>
        !task.workerId && (!suspect || task.crashes < SUSPECT_CRASHES || task.jobId === suspect.jobId),
    );
    return this.#leastServed(this.#leastServed(open, underWay, submitterOf), underWay, jobOf)[0];
  }

  took(task: OpenTask): void {
    const names = [submitterOf(task), jobOf(task)];
    this.#served = [...this.#served.filter((name) => !names.includes(name)), ...names].slice(-REMEMBERED);
  }

  /** The open tasks of the owner with the fewest running. A tie goes to the least recently served owner. */
  #leastServed(open: OpenTask[], underWay: OpenTask[], ownerOf: (task: OpenTask) => string): OpenTask[] {
    const [first] = [...new Set(open.map(ownerOf))]
      .map((owner) => ({
        owner,
        busy: underWay.filter((task) => ownerOf(task) === owner).length,
        served: this.#served.indexOf(owner),
      }))
      .sort((a, b) => a.busy - b.busy || a.served - b.served);
    return open.filter((task) => ownerOf(task) === first?.owner);
  }
}

const submitterOf = ({ submitter }: OpenTask) => `submitter ${submitter}`;
const jobOf = ({ jobId }: OpenTask) => `job ${jobId}`;
