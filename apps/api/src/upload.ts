import { MAX_UPLOAD_BYTES, type Upload } from "@cubisect/intake";
import {
  FILE_OPTIONS,
  InputError,
  JobOptions,
  MAX_FILES,
  namedFiles,
  needsNoReproducer,
} from "@cubisect/model";
import { HttpError } from "@cubisect/store";
import type { FastifyRequest } from "fastify";
import * as z from "zod";

export interface Submission {
  uploads: Upload[];
  options: Record<string, unknown>;
}

export const MULTIPART = {
  preservePath: true,
  limits: { fileSize: MAX_UPLOAD_BYTES, files: MAX_FILES, fields: 200, fieldSize: 2 ** 16 },
};

export const SentFiles = z.looseObject({
  files: z
    .record(z.string(), z.string())
    .default({})
    .describe(
      "Each file's relative path and its text: sources, or one post. With `build`, `run` or `test` there may be none",
    ),
});

/** The files and options of a JSON or multipart request. */
export async function readSubmission(request: FastifyRequest): Promise<Submission> {
  const isForm = request.isMultipart();
  const submission = withPatchesAttached(isForm ? await readForm(request) : readJson(request));
  if (submission.uploads.length > 0 || needsNoReproducer(submission.options)) return submission;
  throw new InputError(
    `${isForm ? NO_FORM_FILE : NO_JSON_FILES} A project's own "test", "build" or "run" needs none.`,
  );
}

const NO_FORM_FILE = "The form has no file to run. With curl, add -F file=@repro.cu.";
const NO_JSON_FILES =
  'Send JSON whose "files" gives each file\'s name and text, such as {"files": {"repro.cu": "…"}}.';

/** A patch may be sent among the files, but is no part of the reproducer. */
function withPatchesAttached({ uploads, options }: Submission): Submission {
  const attached = Object(options.attachments);
  const names = namedFiles({ patch: options.patch }).map(({ name }) => name);
  const patches = uploads.filter(({ name }) => names.includes(name) && !Object.hasOwn(attached, name));
  if (patches.length === 0) return { uploads, options };
  const encoded = patches.map(({ name, bytes }) => [name, Buffer.from(bytes).toString("base64")]);
  return {
    uploads: uploads.filter((upload) => !patches.includes(upload)),
    options: { ...options, attachments: { ...attached, ...Object.fromEntries(encoded) } },
  };
}

function readJson(request: FastifyRequest): Submission {
  const body = SentFiles.safeParse(request.body);
  if (!body.success) throw new InputError(NO_JSON_FILES);
  const { files, ...options } = body.data;
  if (Object.keys({ ...files, ...Object(options.binaryFiles) }).length > MAX_FILES) {
    throw new HttpError(413, TOO_LARGE);
  }
  return {
    uploads: Object.entries(files).map(([name, text]) => ({ name, bytes: Buffer.from(text) })),
    options,
  };
}

async function readForm(request: FastifyRequest): Promise<Submission> {
  const uploads: Upload[] = [];
  const fields = new Map<string, unknown[]>();
  const addField = (name: string, value: unknown) => fields.set(name, [...(fields.get(name) ?? []), value]);
  const attached: [name: string, base64: string][] = [];
  let size = 0;
  try {
    for await (const part of request.parts()) {
      if (part.type === "field") {
        addField(part.fieldname, part.value);
        continue;
      }
      const bytes = await part.toBuffer();
      size += bytes.length;
      if (size > MAX_UPLOAD_BYTES) throw new HttpError(413, TOO_LARGE);
      const name = part.filename ?? part.fieldname;
      if (FILE_OPTIONS.some((option) => option === part.fieldname)) {
        addField(part.fieldname, name);
        attached.push([name, bytes.toString("base64")]);
      } else uploads.push({ name, bytes });
    }
  } catch (error) {
    if (error instanceof Error && "statusCode" in error && error.statusCode === 413)
      throw new HttpError(413, TOO_LARGE);
    throw new InputError(`The form cannot be read: ${error instanceof Error ? error.message : error}.`);
  }
  const twice = attached.find(([name], at) => attached.findIndex(([other]) => other === name) < at);
  if (twice) throw new InputError(`The form has two files named ${twice[0]}. Rename one.`);

  if (attached.length > 0) addField("attachments", Object.fromEntries(attached));
  const [together] = fields.get("options") ?? [];
  fields.delete("options");
  const apart = [...fields].map(([name, values]) => [
    name,
    values.length > 1 ? values : typed(name, values[0]),
  ]);
  return { uploads, options: { ...(together ? optionsFrom(together) : {}), ...Object.fromEntries(apart) } };
}

const TOO_LARGE = `A request may hold ${MAX_FILES} files, of ${MAX_UPLOAD_BYTES / 2 ** 20} MiB together.`;

/** A form's fields are all text. One is read as a number or a switch only if its option takes no text. */
function typed(name: string, value: unknown): unknown {
  const schema = Object.entries(JobOptions.shape).find(([option]) => option === name)?.[1];
  if (typeof value !== "string" || !schema || schema.safeParse(value).success) return value;
  const reading = [z.stringbool().safeParse(value).data, Number(value)];
  return reading.find((one) => one !== undefined && schema.safeParse(one).success) ?? value;
}

function optionsFrom(field: unknown): Record<string, unknown> {
  try {
    return z.looseObject({}).parse(typeof field === "string" ? JSON.parse(field) : field);
  } catch {
    throw new InputError('The field "options" must be a JSON object, such as {"toolkit": "12.0..13.2"}.');
  }
}
