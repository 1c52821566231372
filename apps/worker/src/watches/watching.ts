import {
  BackgroundLoop,
  openPoint,
  type Store,
  syncSchedules,
  type Tick,
  WATCH_QUEUE,
} from "@cubisect/store";
import { advancePoints } from "./advance.ts";
import { deliverAlerts, webhookFrom } from "./webhook.ts";

/** Runs the watches' background work, and returns a function that stops it. Several servers may run it at once. */
export function startWatching(store: Store, env: NodeJS.ProcessEnv): () => Promise<unknown> {
  const webhook = webhookFrom(env);
  const advancing = new BackgroundLoop(store.log, 1, () => advancePoints(store));
  const loops = [
    advancing,
    new BackgroundLoop(store.log, 5, () => syncSchedules(store)),
    new BackgroundLoop(store.log, 1, () => deliverAlerts(store, webhook)),
  ];
  const ticks = store.consume<Tick>(WATCH_QUEUE, 1, async ({ data }) => {
    await openPoint(store, data.watchId);
    advancing.poke();
  });
  return () => {
    ticks.close(true).catch(() => {});
    return Promise.all(loops.map((loop) => loop.stop()));
  };
}
