import { isUtf8 } from "node:buffer";
import {
  entryOf,
  Files,
  faultOfFiles,
  InputError,
  type Inspection,
  languageOfFile,
  listed,
} from "@cubisect/model";
import { refuseNamed, sortBinaries } from "./binaries.ts";
import { type Bundle, isBinary, textOf, type Upload } from "./upload.ts";

const HEADER = /\.(cuh|h|hh|hpp|hxx|inc|inl)$/i;

/** Takes source files as they are: even reformatting one can make a compiler's bug go away. */
export function readSources({ uploads, leftOut }: Bundle): Inspection {
  const texts = new Map<string, string>();
  const binaries: Upload[] = [];
  const seen = new Set<string>();
  for (const upload of uploads) {
    const { name, bytes } = upload;
    if (seen.has(name)) throw new InputError(`${name} is given twice. Keep one.`);
    seen.add(name);
    const language = languageOfFile(name, new TextDecoder().decode(bytes.subarray(0, 200)));
    // A shell takes the carriage return for part of each line's last word.
    if (language === "shell") texts.set(name, textOf(upload).replaceAll("\r\n", "\n"));
    else if (language || HEADER.test(name) || uploads.length === 1) texts.set(name, textOf(upload));
    else if (isBinary(upload) || !isUtf8(bytes)) binaries.push(upload);
    // Unlike a TextDecoder, this keeps a BOM, so that data arrives byte for byte.
    else texts.set(name, Buffer.from(bytes).toString());
  }
  const checked = Files.safeParse(Object.fromEntries(texts));
  if (!checked.success) throw new InputError(checked.error.issues[0]?.message);

  const files = checked.data;
  refuseNamed(leftOut, files);
  const sorted = sortBinaries(binaries, files);
  const encoded = sorted.carried.map(({ name, bytes }) => [name, Buffer.from(bytes).toString("base64")]);
  const reproducer = {
    files,
    flags: "",
    ...(encoded.length > 0 && { binaryFiles: Object.fromEntries(encoded) }),
  };
  const fault = faultOfFiles(files, reproducer.binaryFiles);
  if (fault) throw new InputError(fault);

  const skipped = [...leftOut, ...sorted.leftOut];
  const notes = skipped.length > 0 ? [`Left out, as not source: ${listed(skipped)}.`] : [];
  try {
    const { language, file, scripts } = entryOf({ files, binaryFiles: reproducer.binaryFiles });
    const isChosen = Object.keys(files).some(
      (name) => name !== file && (scripts.length > 0 || languageOfFile(name, files[name])),
    );
    return {
      reproducers: [{ language, ...reproducer, ...(isChosen && { entry: file }) }],
      options: {},
      missing: [],
      notes,
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { reproducers: [reproducer], options: {}, missing: [error.message], notes };
  }
}
