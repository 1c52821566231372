import * as z from "zod";
import { InputError } from "./errors.ts";

export const Language = z.enum(["cuda", "cpp", "fortran", "julia", "python", "shell"]);
export type Language = z.infer<typeof Language>;

/** What each language is called in a menu. */
export const LANGUAGE_TITLES: Record<Language, string> = {
  cuda: "CUDA C++",
  cpp: "C++",
  fortran: "Fortran",
  julia: "Julia",
  python: "Python",
  shell: "a shell script",
};

export const MAX_FILES = 500;
export const MAX_REPRODUCER_BYTES = 8 * 2 ** 20;
/** File systems count a name in bytes. */
const MAX_NAME = 255;

/** A relative path that stays in its folder, and that no program could take for an option. */
function isPlainPath(name: string): boolean {
  return !/[\p{Cc}\\]/u.test(name) && name.split("/").every((part) => !/^(\.{0,2}$|[-@])/.test(part));
}

/** What is wrong with a reproducer's files, if anything. `binaryFiles` are in Base64. */
export function faultOfFiles(files: Files, binaryFiles: Files = {}): string | undefined {
  const names = [...Object.keys(files), ...Object.keys(binaryFiles)];
  if (Object.keys(files).length === 0) return "The reproducer has no files.";
  if (names.length > MAX_FILES) return `A reproducer may have at most ${MAX_FILES} files.`;
  const encoder = new TextEncoder();
  const sizes = [
    ...Object.values(files).map((text) => encoder.encode(text).length),
    ...Object.values(binaryFiles).map(
      (text) => (text.length / 4) * 3 - (text.slice(-2).split("=").length - 1),
    ),
  ];
  if (sizes.reduce((sum, size) => sum + size) > MAX_REPRODUCER_BYTES) {
    return `A reproducer may hold at most ${MAX_REPRODUCER_BYTES / 2 ** 20} MiB.`;
  }
  for (const [index, name] of names.entries()) {
    if (name.length > MAX_NAME || name.split("/").some((part) => encoder.encode(part).length > MAX_NAME)) {
      return `The name ${JSON.stringify(`${name.slice(0, 40)}…`)} is too long. Keep it within ${MAX_NAME} bytes.`;
    }
    if (!isPlainPath(name)) return `${JSON.stringify(name)} cannot name a file. Use a plain relative path.`;
    if (names.indexOf(name) < index) return `${name} is given twice. Keep one.`;
    if (names.some((other) => other.startsWith(`${name}/`))) return `${name} is both a file and a folder.`;
  }
  const [binary] = Object.entries(files).find(([, text]) => text.includes("\0")) ?? [];
  if (binary) return `${binary} is binary, or UTF-16. Send source code saved as UTF-8.`;
  const isEmpty = Object.values(files).every((text) => text.trim() === "");
  return isEmpty ? `${names[0]} is empty. Put the program that shows the problem in it.` : undefined;
}

export const Files = z
  .record(z.string(), z.string())
  .superRefine((files, context) => {
    const message = faultOfFiles(files);
    if (message) context.addIssue({ code: "custom", message });
  })
  .describe("The reproducer: each file's relative path and its text");
export type Files = Record<string, string>;

export const OptionalFiles = z
  .record(z.string(), z.string())
  .superRefine((files, context) => {
    const message = Object.keys(files).length > 0 && faultOfFiles(files);
    if (message) context.addIssue({ code: "custom", message });
  })
  .default({})
  .describe(`${Files.description}. With \`build\`, \`run\` or \`test\` there may be none`);

export const BinaryFiles = z
  .record(z.string(), z.base64("must be Base64, with no line breaks"))
  .describe(
    "The reproducer's other files, which are not text: each one's relative path and its bytes in Base64",
  );

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function stemOf(path: string): string {
  return baseName(path).replace(/\.[^.]+$/, "");
}

/** Whether a text holds a file's name as a whole word. */
export function isNamedIn(text: string, path: string): boolean {
  const name = baseName(path);
  if (!text.includes(name)) return false;
  return new RegExp(`(?<![\\w.-])${name.replace(/[^\w]/g, "\\$&")}(?![\\w-]|\\.\\w)`).test(text);
}

export function listed(names: string[], most = 5): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

/** In order of precedence: nvcc builds C++ too. */
export const EXTENSIONS: [Language, string[]][] = [
  ["shell", ["sh", "bash"]],
  ["julia", ["jl"]],
  ["python", ["py"]],
  ["fortran", ["f90", "f95", "f03", "f08", "f", "for", "cuf"]],
  ["cuda", ["cu"]],
  ["cpp", ["cpp", "cc", "cxx", "c++", "c"]],
];

/** The language that a file is a source of. Headers and data have none. */
export function languageOfFile(name: string, text = ""): Language | undefined {
  const extension = /\.([^./]+)$/.exec(name)?.[1]?.toLowerCase();
  if (extension) return EXTENSIONS.find(([, known]) => known.includes(extension))?.[0];
  if (/^#!.*\b(ba|da|z)?sh\b/.test(text)) return "shell";
  return /^#!.*\bpython/.test(text) ? "python" : undefined;
}

/** Beside a program, such a file is its data. It is assembled only where it is the entry. */
const LIBRARY_HEADER =
  /^(cuda|cub\/|thrust\/|cute\/|cutlass\/|cu(blas|rand|fft|sparse|solver|Complex|pti)|device_|nv|mma|cooperative_groups|vector_|math|std|string|time|assert|omp|unistd|[a-z_]+$)/;

/** People write the headers of CUDA and of the standard library in quotes too. */
export function isLibraryHeader(path: string): boolean {
  return LIBRARY_HEADER.test(path);
}

export function isPtx(name: string): boolean {
  return /\.ptx$/i.test(name);
}

/** Goes by names alone. `entryOf` tells which language a request runs. */
export function languageOf(files: Files): Language {
  const present = Object.entries(files).map(([name, text]) => languageOfFile(name, text));
  const found = EXTENSIONS.find(([language]) => present.includes(language));
  if (found) return found[0];
  throw new InputError(
    `${Object.keys(files).slice(0, 3).join(", ")} is not a program in a known language. ` +
      "Name it .cu, .cpp, .ptx, .f90, .jl, .py, .ipynb or .sh, or pass --language.",
  );
}
