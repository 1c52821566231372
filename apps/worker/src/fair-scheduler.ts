import type { WorkerInfo } from "@cubisect/model";
import { classQueue, type OpenTask, ownQueue, queryQueue } from "@cubisect/store";
import { group, rollup, shuffle } from "d3-array";

/** A job that was running on this many workers when they died may be what kills them. */
const SUSPECT_CRASHES = 2;
const REMEMBERED = 1000;

export interface Release {
  taskId: string;
  /** The worker whose free slot it is for. Another of the same class may take it first. */
  workerId: string;
  queue: string;
}

/**
 * Decides which tasks go to the queues, so that no submitter starves another, nor a long job a short one. A task is
 * released only for a slot that is free, since a queue cannot change its order afterwards.
 */
export class FairScheduler {
  /** Submitters and jobs, least recently served first. */
  #served: string[] = [];

  /** `tasks` holds all that have no reply, oldest first. */
  release(tasks: OpenTask[], fleet: WorkerInfo[]): Release[] {
    let waiting = tasks.filter((task) => !task.workerId);
    const underWay = tasks.filter((task) => task.workerId);
    const online = fleet.filter(({ state }) => state === "online");
    const held = group(underWay, (task) => task.workerId);
    const freeSlots = ({ id, slots }: WorkerInfo) =>
      slots - (held.get(id)?.filter((task) => task.needsSlot).length ?? 0);
    const releases: Release[] = [];

    // Workers take one task each in rounds, the least busy first, so that work spreads over the fleet.
    let takers = shuffle([...online]).sort((a, b) => freeSlots(b) - freeSlots(a));
    while (takers.length > 0 && waiting.length > 0) {
      takers = takers.filter((worker) => {
        const own = held.get(worker.id) ?? [];
        const hasRoom = freeSlots(worker) > 0;
        const suitable = waiting.filter(
          (task) => (hasRoom || !task.needsSlot) && task.workers.includes(worker.id) && mayJoin(task, own),
        );
        const task = this.#next(suitable, underWay);
        if (!task) return false;
        waiting = waiting.filter((other) => other !== task);
        underWay.push(task);
        held.set(worker.id, [...own, task]);
        releases.push({ taskId: task.id, workerId: worker.id, queue: queueFor(task, worker, online) });
        return true;
      });
    }
    return releases;
  }

  #next(suitable: OpenTask[], underWay: OpenTask[]): OpenTask | undefined {
    if (suitable.length === 0) return undefined;
    const [task] = this.#leastServed(this.#leastServed(suitable, underWay, submitterOf), underWay, jobOf);
    // A query is over at once, and must not cost its job a turn.
    const names = task?.needsSlot ? [submitterOf(task), jobOf(task)] : [];
    this.#served = [...this.#served.filter((name) => !names.includes(name)), ...names].slice(-REMEMBERED);
    return task;
  }

  /** The tasks of the owner with the fewest running. A tie goes to the least recently served owner. */
  #leastServed(open: OpenTask[], underWay: OpenTask[], ownerOf: (task: OpenTask) => string): OpenTask[] {
    const running = rollup(underWay, (some) => some.length, ownerOf);
    const [first] = [...group(open, ownerOf)]
      .map(([owner, tasks]) => ({
        tasks,
        busy: running.get(owner) ?? 0,
        served: this.#served.indexOf(owner),
      }))
      .sort((a, b) => a.busy - b.busy || a.served - b.served);
    return first?.tasks ?? [];
  }
}

const submitterOf = ({ submitter }: OpenTask) => `submitter ${submitter}`;
const jobOf = ({ jobId }: OpenTask) => `job ${jobId}`;
const isSuspect = ({ crashes }: OpenTask) => crashes >= SUSPECT_CRASHES;

/** A worker runs one suspect job at a time, so that a crash is not also counted against a harmless one. */
function mayJoin(task: OpenTask, held: OpenTask[]): boolean {
  return !isSuspect(task) || held.every((other) => !isSuspect(other) || other.jobId === task.jobId);
}

function queueFor(task: OpenTask, worker: WorkerInfo, online: WorkerInfo[]): string {
  if (!task.needsSlot) return queryQueue(worker.id);
  const queue = classQueue(worker);
  const allowed = new Set(task.workers);
  const suitsClass = online.every((other) => allowed.has(other.id) || classQueue(other) !== queue);
  return suitsClass && !isSuspect(task) ? queue : ownQueue(worker.id);
}
