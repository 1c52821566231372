import { type Files, InputError } from "@cubisect/model";
import * as z from "zod";
import { ownFile } from "../manifest.ts";

/** A key with nothing below it. */
const Empty = z.literal("").transform((): string[] => []);
const Names = z.array(z.string()).or(Empty);
const EnvironmentFile = z.object({
  channels: Names.default([]),
  dependencies: z.array(z.union([z.string(), z.object({ pip: Names })])).or(Empty),
});

/** What an environment.yml asks for. */
export interface CondaEnvironment {
  /** For conda, without their channels. */
  specs: string[];
  /** The lines of its pip section. */
  pip: string[];
  notes: string[];
}

export async function readEnvironment(text: string, name: string): Promise<CondaEnvironment> {
  const { channels, dependencies } = await contentOf(text, name);
  const written = dependencies.flatMap((one) => (typeof one === "string" ? one.trim() : []));
  const specs = written.map((spec) => spec.replace(/^.*::/, "")).filter(Boolean);
  const strange = specs.find((spec) => !/^\w[\w.+-]*([\s=<>!~[].*)?$/.test(spec));
  if (strange) throw new InputError(`${name} cannot be read: "${strange}" is not a conda package.`);
  const others = [...channels, ...written.flatMap((spec) => /^.*(?=::)/.exec(spec) ?? [])].filter(
    (channel) => !/\bconda-forge\b|^nodefaults$/.test(channel),
  );
  // A channel's address may hold a token.
  const shown = [...new Set(others.map((channel) => channel.replace(/\/+$/, "").replace(/.*\//, "")))];
  return {
    specs,
    pip: dependencies.flatMap((one) => (typeof one === "string" ? [] : one.pip)),
    notes:
      shown.length > 0
        ? [`The packages of ${name} came from conda-forge, and not from ${shown.join(" or ")}.`]
        : [],
  };
}

async function contentOf(text: string, name: string): Promise<z.infer<typeof EnvironmentFile>> {
  const { default: yaml } = await import("yaml");
  try {
    return EnvironmentFile.parse(yaml.parse(text, { schema: "failsafe", logLevel: "error" }));
  } catch (error) {
    const why = error instanceof Error && error.name !== "ZodError" && error.message.split(/:?\n/)[0];
    throw new InputError(`${name} cannot be read: ${why || "it has no list of dependencies"}.`);
  }
}

/** The reproducer's own, which may be empty. */
export async function ownEnvironment(files: Files): Promise<CondaEnvironment> {
  const text = ownFile(files, "environment.yml", "environment.yaml");
  return text?.trim() ? readEnvironment(text, "environment.yml") : { specs: [], pip: [], notes: [] };
}
