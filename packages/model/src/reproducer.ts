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

/** A relative path that stays in its folder, and that no program could take for an option. */
function isPlainPath(name: string): boolean {
  const parts = name.split("/");
  return (
    name.length <= 255 && !/[\p{Cc}\\]/u.test(name) && parts.every((part) => !/^(\.{0,2}$|[-@])/.test(part))
  );
}

export const Files = z
  .record(z.string(), z.string())
  .superRefine((files, context) => {
    const refuse = (message: string) => context.addIssue({ code: "custom", message });
    const names = Object.keys(files);
    if (names.length === 0) return refuse("The reproducer has no files.");
    if (names.length > MAX_FILES) return refuse(`A reproducer may have at most ${MAX_FILES} files.`);
    const encoder = new TextEncoder();
    const bytes = Object.values(files).reduce((sum, text) => sum + encoder.encode(text).length, 0);
    if (bytes > MAX_REPRODUCER_BYTES) {
      return refuse(`A reproducer may hold at most ${MAX_REPRODUCER_BYTES / 2 ** 20} MiB.`);
    }
    for (const [name, text] of Object.entries(files)) {
      if (!isPlainPath(name))
        refuse(`${JSON.stringify(name)} cannot name a file. Use a plain relative path.`);
      else if (text.includes("\0")) refuse(`${name} is binary, or UTF-16. Send source code saved as UTF-8.`);
      else if (names.some((other) => other.startsWith(`${name}/`)))
        refuse(`${name} is both a file and a folder.`);
    }
    if (Object.values(files).every((text) => text.trim() === "")) {
      refuse(`${names[0]} is empty. Put the program that shows the problem in it.`);
    }
  })
  .describe("The reproducer: each file's relative path and its text");
export type Files = z.infer<typeof Files>;

/** In order of precedence: a script drives the sources beside it, and nvcc builds C++ too. */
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

export function languageOf(files: Files): Language {
  const present = Object.entries(files).map(([name, text]) => languageOfFile(name, text));
  const found = EXTENSIONS.find(([language]) => present.includes(language));
  if (found) return found[0];
  throw new InputError(
    `${Object.keys(files).slice(0, 3).join(", ")} is not a program in a known language. ` +
      "Name it .cu, .cpp, .f90, .jl, .py or .sh, or pass --language.",
  );
}
