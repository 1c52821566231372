import { botSettingsFrom } from "@cubisect/github";
import { faultOfToken } from "@cubisect/model";
import { readSettings } from "@cubisect/store";
import * as z from "zod";

const Environment = z.object({
  CUBISECT_TOKEN: z
    .string()
    .trim()
    .refine((secret) => !faultOfToken(secret), { error: ({ input }) => faultOfToken(String(input)) })
    .optional(),
  CUBISECT_PRIVATE: z.stringbool().default(false),
  CUBISECT_RATE_LIMIT: z.coerce.number().int().positive().default(6000),
  CUBISECT_TRUSTED_PROXIES: z.string().optional(),
});

export function apiSettingsFrom(env: NodeJS.ProcessEnv) {
  const settings = readSettings(Environment, env);
  return {
    adminToken: settings.CUBISECT_TOKEN,
    /** Whether reading needs a token. */
    private: settings.CUBISECT_PRIVATE,
    /** Requests a minute, for each token or address. */
    rateLimit: settings.CUBISECT_RATE_LIMIT,
    trustedProxies: settings.CUBISECT_TRUSTED_PROXIES,
    github: botSettingsFrom(env),
  };
}
export type ApiSettings = ReturnType<typeof apiSettingsFrom>;
