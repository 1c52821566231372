import { Bot } from "@cubisect/github";
import { HttpError } from "@cubisect/store";
import * as z from "zod";
import type { Routes } from "../plugin.ts";

/** An event holds an issue and a comment, of 65,536 characters each at most. */
const MAX_DELIVERY_BYTES = 2 * 2 ** 20;

export const github: Routes = async (app, { store, settings }) => {
  const bot = settings.github && new Bot(settings.github, { store, isPrivate: settings.private });
  // The bot starts once the server listens, since it first asks GitHub to resend missed deliveries.
  app.addHook("onListen", async () => bot?.start());
  app.addHook("onClose", async () => bot?.stop());

  // The signature covers the raw body, so the body is kept as text.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("application/json", { parseAs: "string" }, (_, body, done) => done(null, body));

  app.post(
    "/webhooks/github",
    {
      bodyLimit: MAX_DELIVERY_BYTES,
      config: { describedBody: z.looseObject({}) },
      schema: {
        summary: "Take an event from the GitHub App",
        headers: z.looseObject({
          "x-github-event": z.string().default(""),
          "x-hub-signature-256": z.string().default(""),
        }),
        response: { 202: z.object({}) },
      },
    },
    async ({ headers, body }, reply) => {
      if (!bot)
        throw new HttpError(
          404,
          "No GitHub App is set up here. Set CUBISECT_GITHUB_APP_ID, its key and its secret.",
        );
      const { "x-github-event": event, "x-hub-signature-256": signature } = headers;
      await bot.receive({ event, signature, body: String(body ?? "") });
      return reply.code(202).send({});
    },
  );
};
