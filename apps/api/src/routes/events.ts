import { hasEnded, type Progress } from "@cubisect/model";
import { BackgroundLoop, readSummaries, type Store, withoutOutput } from "@cubisect/store";
import * as z from "zod";
import type { EventStream } from "../event-stream.ts";
import { type JobStatus, noSuchJob, openJobJson } from "../job-json.ts";
import type { Routes } from "../plugin.ts";
import { JobId, WithOutput } from "./jobs.ts";

/** A client that falls this many events behind is sent the whole job again, in place of them. */
const MAX_PENDING = 256;

const stream = (description: string) => ({
  200: { description, content: { "text/event-stream": { schema: z.string() } } },
});

export const events: Routes = async (app, { store }) => {
  app.get(
    "/api/v1/jobs/:id/events",
    {
      exposeHeadRoute: false,
      schema: {
        summary: "Follow a job",
        params: JobId,
        querystring: WithOutput,
        response: stream("`job` events, each the whole job, and `progress` events between them"),
      },
    },
    async ({ params: { id }, query }, reply) => {
      if ((await readSummaries(store, [id])).length === 0) throw noSuchJob(id);
      await followJob(store, id, query, app.followers.open(reply));
      return reply;
    },
  );

  app.get(
    "/api/v1/events",
    {
      exposeHeadRoute: false,
      schema: {
        summary: "Follow the list of jobs",
        response: stream("`refresh`: read the list again. `summary`: a job that is new or has changed"),
      },
    },
    async (_, reply) => {
      await followList(store, app.followers.open(reply));
      return reply;
    },
  );
};

async function followJob(store: Store, id: string, options: { output: boolean }, client: EventStream) {
  const statusOf = (job?: JobStatus) => JSON.stringify([job?.state, job?.waiting, job?.queuePosition]);
  /** The status that was last sent to the client. Undefined if the client may have missed some progress. */
  let shown: string | undefined;
  let checkAt = 0;
  const pending: Progress[] = [];

  let relay: BackgroundLoop | undefined;
  const checkNow = () => {
    checkAt = 0;
    relay?.poke();
  };
  const startAfresh = () => {
    shown = undefined;
    pending.length = 0;
    checkNow();
  };
  const unsubscribe = await store.bus.subscribe(
    `job:${id}`,
    (message) => {
      if (message.type === "changed") return checkNow();
      if (pending.length >= MAX_PENDING) startAfresh();
      const isStripped = !options.output && message.type === "trial";
      pending.push(isStripped ? { ...message, trial: withoutOutput(message.trial) } : message);
      relay?.poke();
    },
    startAfresh,
  );
  const sendPending = async () => {
    for (const progress of pending.splice(0)) await client.send("progress", progress);
  };
  relay = new BackgroundLoop(store.log, 1, async () => {
    if (shown) await sendPending();
    if (Date.now() < checkAt) return;
    checkAt = Date.now() + 900;
    if (shown && shown === statusOf((await readSummaries(store, [id]))[0])) return;
    const { status, write } = await openJobJson(store, id, options);
    // Progress that arrived during the read may be newer than the job that was read. A repeat is harmless.
    if (shown && hasEnded(status.state)) await sendPending();
    shown = statusOf(status);
    await client.sendInParts("job", write);
    if (hasEnded(status.state)) client.end();
  });
  await client.closed;
  unsubscribe();
  await relay.stop();
}

async function followList(store: Store, client: EventStream) {
  const changed = new Set<string>();
  const refresh = () => void client.send("refresh", {});
  const unsubscribe = await store.bus.subscribe("jobs", (id) => changed.add(id), refresh);
  refresh();
  const relay = new BackgroundLoop(store.log, 0.25, async () => {
    const ids = [...changed];
    changed.clear();
    if (ids.length === 0) return;
    const summaries = await readSummaries(store, ids).catch((error) => {
      for (const id of ids) changed.add(id);
      throw error;
    });
    for (const summary of summaries.reverse()) await client.send("summary", summary);
  });
  await client.closed;
  unsubscribe();
  await relay.stop();
}
