import {
  type JobRequest,
  type Level,
  type Order,
  type Selection,
  sanitizerOf,
  type Trial,
} from "@cubisect/model";

/** An environment to test, with the level and name under which its trials are recorded. */
export interface Subject {
  level: Level;
  candidate: string;
  selection: Selection;
  cell?: Trial["cell"];
  /** What else its trials are ordered with. */
  order?: Partial<Order>;
}

/** The order that tests a selection the way the request asks. */
export function orderFor(request: JobRequest, selection: Selection): Order {
  const sanitize = sanitizerOf(request);
  return { selection, ...(sanitize && { sanitize }) };
}

export function experimentFor(request: JobRequest, { level, candidate, cell, selection, order }: Subject) {
  return { level, candidate, ...(cell && { cell }), order: { ...orderFor(request, selection), ...order } };
}
