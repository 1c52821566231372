import type { Upload } from "./upload.ts";

/** What a link of a post led to: one attachment, or the files of a gist. */
export interface Fetched {
  /** As the post has it. */
  address: string;
  uploads: Upload[];
}

/** What only the tracker that a thread is in can tell. */
export interface Tracker {
  /** The repository whose issue it is. */
  repo?: string;
  fetched?: Fetched[];
}
