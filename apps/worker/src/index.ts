export { startExecutor } from "./executor.ts";
export { FleetClient } from "./fleet-client.ts";
export { httpLink, httpRelay } from "./http-link.ts";
export { startWatching } from "./watches/watching.ts";
export { coordinateRemoteWorkers, newWorkerId, startWorker, type Worker } from "./worker.ts";
