export type { Point as PointRow, Watch as WatchRow } from "../generated/client.ts";
export { acknowledgeAlert, listAlerts, readAlert } from "./alerts.ts";
export { listPoints, openPoint } from "./points.ts";
export { syncSchedules, type Tick, WATCH_QUEUE } from "./schedule.ts";
export * from "./watches.ts";
