import { basename } from "node:path";
import {
  type Files,
  InputError,
  isNamedIn,
  languageOfFile,
  MAX_FILES,
  MAX_REPRODUCER_BYTES,
  stemOf,
} from "@cubisect/model";
import type { Upload } from "./upload.ts";

const LIBRARY = /\.(so(\.\d+)*|a|cubin|fatbin)$/;
const PRODUCT = /\.(o|obj|exe|pyc|gch|pch|mod)$/i;

/**
 * Sorts the files that are not text. Build products stay behind unless the reproducer names them, and so does
 * what it does not name and has no room for.
 */
export function sortBinaries(binaries: Upload[], files: Files): { carried: Upload[]; leftOut: string[] } {
  const mentions = mentionsIn(files);
  const isNamed = ({ name }: Upload) => isNamedIn(mentions, name);
  const wanted = binaries.filter((upload) =>
    isProduct(upload)
      ? isNamed(upload) && !isRebuilt(upload, files)
      : !(LIBRARY.test(upload.name) && isRebuilt(upload, files)),
  );
  const carried = wanted.filter(isNamed);
  let room = MAX_REPRODUCER_BYTES - Buffer.byteLength(Object.values(files).join(""));
  for (const { bytes } of carried) room -= bytes.length;
  for (const upload of wanted.filter((one) => !carried.includes(one))) {
    if (upload.bytes.length > room || carried.length + Object.keys(files).length >= MAX_FILES) continue;
    room -= upload.bytes.length;
    carried.push(upload);
  }
  return { carried, leftOut: binaries.filter((one) => !carried.includes(one)).map(({ name }) => name) };
}

/** A run without a file that it opens would fail, or pass, for that reason alone. */
export function refuseNamed(leftOut: string[], files: Files): void {
  const mentions = mentionsIn(files);
  const needed = leftOut.find(
    (name) => basename(name).includes(".") && !/\.(out|exe)$/.test(name) && isNamedIn(mentions, name),
  );
  if (!needed) return;
  throw new InputError(
    `The reproducer names ${needed}, which is over ${MAX_REPRODUCER_BYTES / 2 ** 20} MiB or is a link out of its folder. ` +
      "Put a smaller file or a copy in its place, or have the reproducer make it.",
  );
}

/** Where a program can name a file: anywhere in a script or a build file, and in the strings of other sources. */
function mentionsIn(files: Files): string {
  const texts = Object.entries(files).map(([name, text]) => {
    if (/\.(md|rst|log)$/i.test(name)) return "";
    const isShellLike = (languageOfFile(name, text) ?? "shell") === "shell";
    return isShellLike ? text : text.match(/"[^"\n]*"|'[^'\n]*'/g)?.join("\n");
  });
  return texts.join("\n");
}

function isProduct({ name, bytes }: Upload): boolean {
  const isElf = Buffer.from(bytes.subarray(0, 4)).toString("latin1") === "\x7fELF";
  return PRODUCT.test(name) || (isElf && !LIBRARY.test(name));
}

/** An old copy of what the reproducer builds must not be tested in its place, as it would be by make. */
function isRebuilt({ name }: Upload, files: Files): boolean {
  return Object.entries(files).some(([file, text]) => {
    if (/\.o(bj)?$/.test(name) && languageOfFile(file) && stemOf(file) === stemOf(name)) return true;
    const outputs = text.match(
      /\s-o *\S+|^[\w./ -]+:(?!=)|^(TARGET|EXE|PROG|BIN|LIB)\w* *[:?]?=.*|add_executable\(\S+/gm,
    );
    const builds = /makefile$|CMakeLists\.txt$/i.test(file) || languageOfFile(file, text) === "shell";
    return builds && outputs !== null && isNamedIn(outputs.join("\n").replace(/\s-o/g, " "), name);
  });
}
