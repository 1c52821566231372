import { createPrivateKey } from "node:crypto";
import { readSettings } from "@cubisect/store";
import * as z from "zod";

const needed = { error: "must be set for the GitHub bot" };
const address = z.url({ protocol: /^https?$/ }).transform((url) => url.replace(/\/+$/, ""));

const Environment = z.object({
  CUBISECT_GITHUB_APP_ID: z.string(needed).regex(/^\d+$/, "must be the App ID, a number").transform(Number),
  CUBISECT_GITHUB_PRIVATE_KEY: z
    .string(needed)
    // A settings file holds the key on one line.
    .transform((key) => key.replaceAll("\\n", "\n"))
    .refine(isPrivateKey, "must be the text of the app's .pem file"),
  CUBISECT_GITHUB_WEBHOOK_SECRET: z.string(needed),
  CUBISECT_GITHUB_API_URL: address.default("https://api.github.com"),
  CUBISECT_PUBLIC_URL: address.optional(),
});

/** Returns undefined if no GitHub App is set up. */
export function botSettingsFrom(env: NodeJS.ProcessEnv) {
  const credentials = ["APP_ID", "PRIVATE_KEY", "WEBHOOK_SECRET"];
  if (!credentials.some((name) => env[`CUBISECT_GITHUB_${name}`])) return undefined;
  const settings = readSettings(Environment, env);
  return {
    appId: settings.CUBISECT_GITHUB_APP_ID,
    privateKey: settings.CUBISECT_GITHUB_PRIVATE_KEY,
    webhookSecret: settings.CUBISECT_GITHUB_WEBHOOK_SECRET,
    apiUrl: settings.CUBISECT_GITHUB_API_URL,
    /** Where a comment's reader finds the dashboard. */
    publicUrl: settings.CUBISECT_PUBLIC_URL,
  };
}
export type BotSettings = NonNullable<ReturnType<typeof botSettingsFrom>>;

function isPrivateKey(text: string): boolean {
  try {
    return createPrivateKey(text).asymmetricKeyType === "rsa";
  } catch {
    return false;
  }
}
