import * as z from "zod";
import { Component, Selection } from "./axis.ts";
import { MachineCodeDiff } from "./machine-code.ts";
import { OtherAccess, SourceLine, Stage } from "./observation.ts";
import { Reading } from "./reading.ts";
import { Outcome } from "./trial.ts";

export const Hunk = z.object({
  /** Its position in the whole diff. */
  id: z.int(),
  file: z.string(),
  /** The changed lines, counted in the new file. */
  startLine: z.int(),
  endLine: z.int(),
  /** Unified, from its `@@` line on. */
  diff: z.string(),
});
export type Hunk = z.infer<typeof Hunk>;

export const CommitInfo = z.object({
  hash: z.string(),
  parents: z.array(z.string()),
  subject: z.string(),
  author: z.string(),
  date: z.string(),
  repo: z.string(),
});
export type CommitInfo = z.infer<typeof CommitInfo>;

const BeforeAndAfter = z.object({ from: z.number(), to: z.number() });

/** Of the values beside it: `s`, `B`, or what the program printed. */
const Unit = z.string().optional();

/** A change as the JSON has it. The code works with a `DetectedChange`, and change-json.ts converts. */
export const Change = z.object({
  kind: z.enum(["regression", "fix"]),
  /** The last candidate with the old behaviour, and the first with the new. */
  from: z.string(),
  to: z.string(),
  /** All that could be the first, old to new. */
  suspects: z.array(z.string()),
  /** Why there are several. */
  suspectsReason: z.string().optional(),
  confidence: z.number(),
  /** How often the failing side failed. */
  rate: z.object({ failures: z.int(), runs: z.int() }).optional(),
  /** The two environments, for running them again. */
  sides: z.object({ from: Selection, to: Selection }).optional(),

  /** Metrics only: new / old, null when old is 0. */
  ratio: z.number().nullable().optional(),
  interval: z.tuple([z.number(), z.number()]).optional(),
  levels: BeforeAndAfter.optional(),
  unit: Unit,
  /** The metric moves gradually over the suspects, and no one of them is the cause. */
  drift: z.boolean().optional(),
  kernels: z
    .array(
      z.object({
        name: z.string(),
        seconds: BeforeAndAfter.optional(),
        launches: BeforeAndAfter.optional(),
        registers: BeforeAndAfter.optional(),
        spillBytes: BeforeAndAfter.optional(),
      }),
    )
    .optional(),

  /** Other packages that differ between the two sides. `cause` is set for those that were checked. */
  dependencies: z
    .array(
      z.object({
        name: z.string(),
        from: z.string().nullable(),
        to: z.string().nullable(),
        cause: z.boolean().optional(),
      }),
    )
    .optional(),
  commit: z.string().optional(),
  commitInfo: CommitInfo.optional(),
  /** Where the drill-down could not single out one commit. */
  commitSuspects: z.array(z.string()).optional(),
  hunks: z.array(Hunk).optional(),
  /** How many the commit has. */
  hunkCount: z.int().optional(),
  /** False where the budget ended while a smaller set was still possible. */
  hunksMinimal: z.boolean().optional(),
  /** Whether reverting the hunks on the new end brings the old behaviour back. */
  revertCures: z.boolean().optional(),
  /** Where that could not be judged on the new end: the newest commit on which it could. */
  revertedAt: z.string().optional(),
  component: Component.optional(),
  /** The narrowest group, where no single component could be named. */
  components: z.array(Component).optional(),
  /** The kernels concerned whose SASS differs between the two sides. */
  machineCode: z.array(MachineCodeDiff).optional(),
});
export type Change = z.infer<typeof Change>;

export const Diagnosis = z.object({
  /** `illegal-address`, `misaligned-address`, … */
  kind: z.string(),
  kernel: z.string().optional(),
  file: z.string().optional(),
  line: z.int().optional(),
  access: z.enum(["read", "write", "atomic"]).optional(),
  bytes: z.int().optional(),
  /** "every odd thread". */
  threads: z.string().optional(),
  /** The access that a race is with. */
  other: OtherAccess.optional(),
  /** The line of the script that launched the kernel. */
  launchedAt: SourceLine.optional(),
  hint: z.string().optional(),
});
export type Diagnosis = z.infer<typeof Diagnosis>;

/** The failure being hunted. */
export const Failure = z.object({
  stage: Stage,
  kind: z.string(),
  /** One line, as it was seen. */
  message: z.string(),
  /** The same for the same failure, in any job. */
  signature: z.string(),
});
export type Failure = z.infer<typeof Failure>;

/** A sweep's result. Each cell names one candidate of each axis, in the axes' order. */
export const Matrix = z.object({
  axes: z.array(z.object({ name: z.string(), candidates: z.array(z.string()) })),
  cells: z.array(
    z.object({
      at: z.array(z.string()),
      outcome: Outcome,
      reason: z.string().optional(),
      value: z.number().optional(),
      unit: Unit,
      interval: z.tuple([z.number(), z.number()]).optional(),
      samples: z.int().optional(),
    }),
  ),
});
export type Matrix = z.infer<typeof Matrix>;

/** One benchmark of a comparison. */
export const Comparison = z.object({
  metric: z.string(),
  kind: z.enum(["regression", "fix", "no-change", "inconclusive"]),
  /** New / old, and its 95% interval. They are null where a side lacks the benchmark, or the old value is 0 or less. */
  ratio: z.number().nullable(),
  interval: z.tuple([z.number(), z.number()]).nullable(),
  levels: BeforeAndAfter.optional(),
  unit: Unit,
  /** In how many rounds both sides gave it. */
  samples: z.int(),
  /** Why it has no levels. */
  reason: z.string().optional(),
});
export type Comparison = z.infer<typeof Comparison>;

/** The smallest reproducer that a reduction has found. */
export const Reduced = z.object({
  /** The `order.variant.id` of the trials that tested it. */
  id: z.string(),
  files: z.record(z.string(), z.string()),
  /** In Base64. */
  binaryFiles: z.record(z.string(), z.string()).optional(),
  /** What is left of the job's flags, if it had any that both sides share. */
  flags: z.string().optional(),
  /** No edit that the reducer knows makes it smaller. */
  minimal: z.boolean(),
  /** It has been built and run again at the end. */
  checked: z.boolean(),
});
export type Reduced = z.infer<typeof Reduced>;

export const Verdict = z.object({
  kind: z.enum(["regression", "fix", "always-fails", "never-fails", "no-change", "mixed", "inconclusive"]),
  /** One sentence that a maintainer can paste. */
  summary: z.string(),
  /** Old to new. */
  changes: z.array(Change),
  failure: Failure.optional(),
  diagnosis: Diagnosis.optional(),
  /** `inconclusive`: what the search had narrowed the range to. */
  narrowed: z.object({ from: z.string(), to: z.string(), candidates: z.int() }).optional(),
  /** `never-fails`: a failure rate this high would have shown. `no-change`: a step of this share. */
  ruledOut: z.number().optional(),
  /** `always-fails`: how often. */
  rate: z.object({ failures: z.int(), runs: z.int() }).optional(),
  matrix: Matrix.optional(),
  comparisons: z.array(Comparison).optional(),
  reduced: Reduced.optional(),
  /** The reading of a bug report that was taken, where the request has several. */
  reading: Reading.optional(),
  /** Sentences on what else the reader should know. */
  notes: z.array(z.string()),
});
export type Verdict = z.infer<typeof Verdict>;
