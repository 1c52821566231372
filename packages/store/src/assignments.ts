import { isOutage, messageOf } from "./log.ts";
import type { Store } from "./store.ts";
import { ownQueue, queryQueue } from "./task-queues.ts";
import { type Assignment, heldTasks, returnTasks, takeTask } from "./tasks.ts";

/** What a worker says of itself when it asks for work. */
export interface Capacity {
  /** The tasks that it is working on. */
  holding: string[];
  /** Absent if it takes nothing just now, not even calls that need no slot. */
  wants?: { slots: number; classQueue: string };
}

export interface Assignments {
  assigned: Assignment[];
  /** The tasks that it must stop. */
  withdrawn: string[];
}

/** Brings a worker and the database to agree on what it holds, and takes more from the queues on its behalf. */
export async function assignTasks(
  store: Store,
  workerId: string,
  { holding, wants }: Capacity,
): Promise<Assignments> {
  const held = (await heldTasks(store, workerId)).map(({ id }) => id);
  // If a connection broke while a task was being taken, the worker never heard of it.
  const unknown = held.filter((id) => !holding.includes(id));
  if (unknown.length > 0) await returnTasks(store, workerId, unknown);

  const assigned: Assignment[] = [];
  async function takeFrom(queue: string, most: number): Promise<number> {
    let taken = 0;
    while (taken < most) {
      const id = await store.taskQueues.take(queue);
      if (!id) break;
      // A task that it is still stopping is left for the next release.
      const task = holding.includes(id) ? undefined : await takeTask(store, id, workerId);
      if (!task) continue;
      assigned.push(task);
      taken++;
    }
    return taken;
  }
  try {
    if (wants) {
      await takeFrom(queryQueue(workerId), Number.POSITIVE_INFINITY);
      await takeFrom(wants.classQueue, wants.slots - (await takeFrom(ownQueue(workerId), wants.slots)));
    }
  } catch (error) {
    // While Redis is down, the worker must still learn what to stop.
    store.log[isOutage(error) ? "debug" : "warn"](
      { workerId, reason: messageOf(error) },
      "no task could be taken",
    );
  }
  return { assigned, withdrawn: holding.filter((id) => !held.includes(id)) };
}
