import { InputError, JobOptions, parsePackage } from "@cubisect/model";
import { messageOf } from "@cubisect/store";
import { parse, parseDocument } from "yaml";
import * as z from "zod";

export const CONFIG_PATH = ".github/cubisect.yml";
const DEFAULT_LABEL = "cubisect";
const MAX_LENGTH = 16_384;

// Every value is read as text, or the toolkit 12.10 would be the number 12.1.
const YAML = { schema: "failsafe", logLevel: "error" } as const;

/** A default never takes the place of the program in a thread, or names one of its files. */
const Settings = JobOptions.omit({ repo: true, commits: true, run: true, test: true, patch: true }).extend({
  label: z.string().optional(),
});

export interface Config {
  /** The package that is developed in this repository: the first that the file lists with no version. */
  home?: string;
  /** Only the options that the file sets. */
  defaults: Record<string, unknown>;
}

/** The label that starts a job. It never throws, or a broken file would make the bot answer unrelated labels. */
export function labelIn(file: string): string {
  const label = parseDocument(file.slice(0, MAX_LENGTH), YAML).get("label");
  return typeof label === "string" ? label : DEFAULT_LABEL;
}

export function parseConfig(file: string): Config {
  if (file.length > MAX_LENGTH) throw refuse(`it is longer than ${MAX_LENGTH} characters.`);
  const written = z.record(z.string(), z.unknown()).safeParse(yamlOf(file) || {}).data;
  if (!written) throw refuse("write one `option: value` on each line.");
  const named = Object.fromEntries(Object.entries(written).map(optionOf));
  const parsed = Settings.safeParse(named);
  if (!parsed.success) {
    const reasons = parsed.error.issues.map(({ path, message }) => [...path.slice(0, 1), message].join(": "));
    throw refuse(`${reasons.slice(0, 3).join(". ")}.`);
  }
  const { label: _, package: packages, ...options } = parsed.data;
  const home = packages.map(parsePackage).find(({ range }) => !range)?.id;
  const defaults = Object.fromEntries(Object.entries(options).filter(([name]) => name in named));
  return {
    home,
    defaults: { ...defaults, package: packages.filter((spec) => parsePackage(spec).id !== home) },
  };
}

function refuse(reason: string): InputError {
  return new InputError(`${CONFIG_PATH} needs mending: ${reason}`);
}

function yamlOf(file: string): unknown {
  try {
    return parse(file, YAML);
  } catch (error) {
    throw refuse(`${messageOf(error).split(/:?\n/)[0]}.`);
  }
}

const kinds: Record<string, z.ZodType> = JobOptions.shape;

/** A name may be written as a flag is, and a value gets the type that its option wants. */
function optionOf([key, value]: [string, unknown]): [string, unknown] {
  const name = key.replace(/-(\w)/g, (_, letter) => letter.toUpperCase());
  const readings = [value, { true: true, false: false }[String(value).toLowerCase()], Number(value)];
  const schema = Object.hasOwn(kinds, name) ? kinds[name] : undefined;
  const fitting = readings.find((reading) => reading !== undefined && schema?.safeParse(reading).success);
  return [name, fitting ?? ((schema && Number(value)) || value)];
}
