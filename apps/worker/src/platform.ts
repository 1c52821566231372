import { execFile } from "node:child_process";
import { machine } from "node:os";
import { promisify } from "node:util";

/** What builds and runs take from the host, such as `x86_64, glibc 2.36, g++ 12.2.0`. */
export async function localPlatform(): Promise<string> {
  const ask = (program: string, question: string) =>
    promisify(execFile)(program, [question]).then(
      ({ stdout }) => stdout.trim(),
      () => undefined,
    );
  const [libc, compiler] = await Promise.all([
    ask("getconf", "GNU_LIBC_VERSION"),
    ask("g++", "-dumpfullversion"),
  ]);
  return [machine(), libc ?? "no glibc", compiler ? `g++ ${compiler}` : "no g++"].join(", ");
}
