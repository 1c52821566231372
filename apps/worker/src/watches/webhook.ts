import type { Alert } from "@cubisect/model";
import { messageOf, readAlert, readSettings, type Store } from "@cubisect/store";
import * as z from "zod";

const address = z.url({ protocol: /^https?$/ }).optional();
const Environment = z.object({ CUBISECT_ALERT_WEBHOOK: address, CUBISECT_PUBLIC_URL: address });

export function webhookFrom(env: NodeJS.ProcessEnv) {
  const { CUBISECT_ALERT_WEBHOOK: url, CUBISECT_PUBLIC_URL: publicUrl } = readSettings(Environment, env);
  return url ? { url, publicUrl: publicUrl?.replace(/\/+$/, "") } : undefined;
}
export type Webhook = NonNullable<ReturnType<typeof webhookFrom>>;

/** The waits between attempts triple from one second, and so add up to eight hours. */
const ATTEMPTS = 11;
const TIMEOUT_MS = 10_000;

/** Posts the alerts that are due. With no webhook they count as delivered, so a later one gets no backlog. */
export async function deliverAlerts(store: Store, webhook: Webhook | undefined): Promise<void> {
  const due = await store.db.alert.findMany({
    where: { deliverAt: { lte: new Date() } },
    orderBy: { id: "asc" },
  });
  for (const { id, deliveries } of due) {
    const inMs = (ms: number) => new Date(Date.now() + ms);
    // The claim keeps other servers from sending the alert too, and it expires in case this server dies.
    const { count } = await store.db.alert.updateMany({
      where: { id, deliveries },
      data: { deliveries: deliveries + 1, deliverAt: inMs(3 * TIMEOUT_MS) },
    });
    const alert = count > 0 && (await readAlert(store, id));
    if (!alert) continue;
    const trouble = webhook && (await post(webhook, alert));
    if (trouble) store.log.warn({ alertId: id, reason: trouble }, "the alert webhook failed");
    const again = trouble && deliveries + 1 < ATTEMPTS;
    await store.db.alert.updateMany({
      where: { id },
      data: { deliverAt: again ? inMs(1000 * 3 ** deliveries) : null },
    });
  }
}

/** Posts one alert, and returns the reason if that failed. */
async function post({ url, publicUrl }: Webhook, alert: Alert): Promise<string | undefined> {
  const link = publicUrl ? `${publicUrl}/jobs/${alert.job.id}` : null;
  const text = `${asChatCode(`${alert.watch}: ${alert.summary}`)} ${link ?? `See job ${alert.job.id}.`}`;
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ text, url: link, alert }),
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `it answered ${response.status}`;
  } catch (error) {
    // The webhook's URL may hold a secret, so only the cause is logged, which names the host at most.
    return error instanceof Error && error.cause ? messageOf(error.cause) : "it did not answer";
  }
}

/** Formats text as code for a chat, so that a program's output in it cannot link to or mention anyone. */
function asChatCode(text: string): string {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return `\`${escaped.replaceAll("`", "'").replace(/\s+/g, " ")}\``;
}
