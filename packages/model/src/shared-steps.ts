import * as z from "zod";

export const ArchiveDigest = z.string().regex(/^[0-9a-f]{64}$/);

/** The fetches and builds that another machine has made for one trial, by keys that are the same on every machine. */
export const SharedSteps = z.record(
  z.string(),
  z.object({
    /** Names that very output, and is part of the keys of the steps that use it. */
    id: z.string(),
    value: z.unknown().optional(),
    /** The SHA-256 of its files as a tar archive. */
    digest: ArchiveDigest,
  }),
);
export type SharedSteps = z.infer<typeof SharedSteps>;
