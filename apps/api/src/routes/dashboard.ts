import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import files from "@fastify/static";
import type { Routes } from "../plugin.ts";
import { sendProblem } from "../problems.ts";

/** The build puts the dashboard's files beside the bundle's own folder. */
const FOLDER = fileURLToPath(new URL("../dashboard/", import.meta.url));

const PAGES = [
  "/",
  "/jobs/:id",
  "/watches",
  "/watches/:name",
  "/watches/:name/edit",
  "/new-watch",
  "/workers",
  "/submit",
];

const HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    ...["script", "style", "font", "img", "connect"].map((kind) => `${kind}-src 'self'`),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // Trusted Types stop text from becoming markup, even through a mistake in the pages' own code.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; "),
  "referrer-policy": "same-origin",
};

export const dashboard: Routes = async (app) => {
  if (!existsSync(FOLDER)) {
    app.get("/", (_, reply) =>
      sendProblem(reply, 404, "Only the bundle has the dashboard. Run `npm start`."),
    );
    return;
  }
  app.addHook("onRequest", async (_, reply) => void reply.headers(HEADERS));
  // An asset's name holds a digest of its content, so a browser may keep it for good.
  await app.register(files, {
    root: `${FOLDER}assets`,
    prefix: "/assets/",
    preCompressed: true,
    immutable: true,
    maxAge: "1y",
  });
  for (const page of PAGES) {
    app.get(page, (_, reply) => reply.sendFile("index.html", FOLDER, { immutable: false, maxAge: 0 }));
  }
};
