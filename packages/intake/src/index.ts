export { addJobOptions, givenOptions } from "./command-line.ts";
export { inspect, inspectPath, inspectThread } from "./inspect.ts";
export { inspectWith } from "./inspect-with.ts";
export { hasAxis, requestFrom } from "./request.ts";
export type { Fetched, Tracker } from "./tracker.ts";
export { MAX_UPLOAD_BYTES, type Upload } from "./upload.ts";
export { watchRequest } from "./watch-request.ts";
