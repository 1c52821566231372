import { InputError } from "../errors.ts";
import { baseName, type Files } from "../reproducer.ts";

interface BuildSystem {
  file: RegExp;
  /** How a script calls it. */
  call: RegExp;
  command: string;
  /** Finds the name of the program in its file. */
  program: RegExp;
  outputFolder: string;
}

const BUILD_SYSTEMS: BuildSystem[] = [
  {
    file: /^CMakeLists\.txt$/,
    call: /\bcmake\b/,
    command: "cmake -B out && cmake --build out",
    program: /add_executable\s*\(\s*([\w.-]+)/i,
    outputFolder: "out",
  },
  {
    file: /^(GNUm|M|m)akefile$/,
    call: /\bg?make\b(?! +clean *$)/m,
    command: "make",
    program:
      /(?:\s-o +|^(?:TARGET|EXE\w*|PROG\w*|BIN) *[:?]?= *|^(?!all\b|clean\b|run\b|test\b)(?=[\w-]+ *:[^=]))([\w./-]+)/m,
    outputFolder: ".",
  },
  {
    file: /^meson\.build$/,
    call: /\bmeson\b/,
    command: "meson setup out && meson compile -C out",
    program: /executable\s*\(\s*'([\w.-]+)/,
    outputFolder: "out",
  },
];

export function isBuildFile(name: string): boolean {
  return BUILD_SYSTEMS.some(({ file }) => file.test(baseName(name)));
}

export function buildFilesCalledBy(code: string, files: Files): string[] {
  const called = BUILD_SYSTEMS.filter(({ call }) => call.test(code));
  return Object.keys(files).filter((name) => called.some(({ file }) => file.test(baseName(name))));
}

/** A build file above a program says how to compile it. Compiling it in another way would test something else. */
export function refuseOwnBuild(program: string, names: string[], files: Files): void {
  const folderOf = (name: string) => name.slice(0, -baseName(name).length);
  const above = names
    .filter((name) => program.startsWith(folderOf(name)))
    .sort((a, b) => a.length - b.length);
  for (const { file, command, program: pattern, outputFolder } of BUILD_SYSTEMS) {
    const found = above.find((name) => file.test(baseName(name)));
    if (!found) continue;
    const target = pattern.exec(files[found] ?? "")?.[1] ?? "PROGRAM";
    throw new InputError(
      `${found} says how to build the program, and cubisect does not run it by itself. ` +
        `To compile the sources without it, pass --entry ${program}. To use it, add a run.sh with these lines:\n` +
        `cd "$(mktemp -d)" && cp -r "$CUBISECT_REPRODUCER/${folderOf(found)}." . &&\n` +
        `${command} && ${outputFolder}/${target}`,
    );
  }
}
