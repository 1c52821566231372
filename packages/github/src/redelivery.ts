import type { Octokit } from "octokit";
import { isRelevant } from "./bot-command.ts";

const LOOK_BACK_MS = 24 * 3600_000;
const MAX_DELIVERIES = 1000;
const MAX_ATTEMPTS = 3;

/** Asks GitHub to resend recent deliveries that failed, which it does not do by itself. */
export async function redeliverMissed(app: Octokit): Promise<void> {
  let seen = 0;
  const recent = await app.paginate(
    app.rest.apps.listWebhookDeliveries,
    { per_page: 100 },
    ({ data }, done) => {
      const kept = data.filter(({ delivered_at }) => Date.now() - Date.parse(delivered_at) < LOOK_BACK_MS);
      seen += data.length;
      if (kept.length < data.length || seen >= MAX_DELIVERIES) done();
      return kept;
    },
  );
  const firsts = recent.filter(({ redelivery, event, action }) => !redelivery && isRelevant(event, action));
  for (const { id, guid } of firsts.reverse()) {
    const attempts = recent.filter((delivery) => delivery.guid === guid);
    const arrived = attempts.some(({ status_code }) => status_code >= 200 && status_code < 300);
    if (!arrived && attempts.length < MAX_ATTEMPTS)
      await app.request(`POST /app/hook/deliveries/${id}/attempts`);
  }
}
