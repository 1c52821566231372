import { InputError, parseHosts } from "@cubisect/model";
import bytes from "bytes";
import * as z from "zod";

const list = z
  .string()
  .default("")
  .transform((text) => text.split(",").flatMap((item) => item.trim() || []));
const count = z.coerce.number().int().positive();

const Environment = z.object({
  CUBISECT_REPOS: list,
  CUBISECT_REGISTRIES: list,
  CUBISECT_TOOLKITS: list,
  CUBISECT_IMAGES: list,
  CUBISECT_MOUNTS: z.string().default(""),
  CUBISECT_ALLOW_SETUP: z.stringbool().default(false),
  CUBISECT_EXPECT_GPUS: z.stringbool().default(false),
  CUBISECT_SHARED_CACHE_SIZE: z
    .string()
    .regex(/^(0|\d+(\.\d+)? ?[kmgt]?b)$/i, "must be a size such as 20GB")
    .default("0"),
  CUBISECT_MAX_QUEUED: count.default(1000),
  CUBISECT_MAX_TRIALS: count.default(10_000),
  CUBISECT_MAX_TIMEOUT: count.default(6 * 3600),
  CUBISECT_OUTPUT_DAYS: z.coerce.number().positive().default(90),
  CUBISECT_LEASE_SECONDS: z.coerce.number().min(2).default(10),
});

/** What the operator allows. `serve` reads it from the environment, and stores it for every worker. */
export function policyFrom(env: NodeJS.ProcessEnv) {
  const settings = readSettings(Environment, env);
  return {
    repos: settings.CUBISECT_REPOS,
    registries: settings.CUBISECT_REGISTRIES,
    toolkits: settings.CUBISECT_TOOLKITS,
    mounts: settings.CUBISECT_MOUNTS.split(":").filter(Boolean),
    images: settings.CUBISECT_IMAGES,
    allowSetup: settings.CUBISECT_ALLOW_SETUP,
    // Null and not undefined, so that a stored policy without it takes the place of one with it.
    hosts: parseHosts(env.CUBISECT_HOSTS) ?? null,
    expectGpus: settings.CUBISECT_EXPECT_GPUS,
    sharedCacheBytes: bytes.parse(settings.CUBISECT_SHARED_CACHE_SIZE) ?? 0,
    maxQueued: settings.CUBISECT_MAX_QUEUED,
    maxTrials: settings.CUBISECT_MAX_TRIALS,
    maxTimeout: settings.CUBISECT_MAX_TIMEOUT,
    outputDays: settings.CUBISECT_OUTPUT_DAYS,
    leaseSeconds: settings.CUBISECT_LEASE_SECONDS,
  };
}
export type Policy = ReturnType<typeof policyFrom>;

/** Reads environment variables by a schema. An empty one counts as unset, as Compose and systemd leave them. */
export function readSettings<Schema extends z.ZodObject>(schema: Schema, env: NodeJS.ProcessEnv) {
  const parsed = schema.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (parsed.success) return parsed.data;
  throw new InputError(
    parsed.error.issues.map(({ path, message }) => `${path.join()}: ${message}.`).join(" "),
  );
}
