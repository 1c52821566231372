import { identifierOf } from "@cubisect/model";
import { greatest, group } from "d3-array";
import glob from "fast-glob";
import { digestOfBytes } from "../digest.ts";
import { readLeftFile } from "../disk.ts";
import { type CubinKernel, kernelsIn } from "./cubin.ts";
import { cubinsIn } from "./fatbin.ts";

export interface BuiltKernel extends CubinKernel {
  digest: string;
}

export interface WantedKernels {
  /** Their namesakes are found too. */
  names: string[];
  /** The architecture of the GPU that runs them. With none, the last one that was built is taken, as the metrics do. */
  sm?: number;
}

const MAX_FILE_BYTES = 2 ** 28;
/** Of cubins, and of kernels that are kept. A static library of NVIDIA's has far more, but they come after the user's. */
const MAX_BYTES = 2 ** 29;
const MAX_KERNELS = 2000;

/** Programs have no extension, and a project's sources are too many to read. */
const BINARIES = ["**/!(*.*)", "**/*.{o,a,so,so.*,out,x,exe,bin,test,cubin,fatbin}"];

/** The kernels in the programs, libraries and objects below some folders. */
export async function findKernels(folders: string[], { names, sm }: WantedKernels): Promise<BuiltKernel[]> {
  const identifiers = [...new Set(names.flatMap((name) => identifierOf(name) ?? []))];
  const found: BuiltKernel[] = [];
  let bytes = 0;
  const isFull = () => bytes > MAX_BYTES || found.length >= MAX_KERNELS;
  for await (const file of binariesIn(folders)) {
    try {
      for (const cubin of cubinsIn(file)) {
        bytes += cubin.length;
        for (const kernel of kernelsIn(cubin)) {
          if (isFull()) break;
          if (!identifiers.some((word) => kernel.symbol.includes(word))) continue;
          bytes += kernel.code.length;
          found.push({ ...kernel, digest: digestOfBytes(kernel.code) });
        }
        if (isFull()) break;
      }
    } catch {
      // Any file may hold bytes that look like the start of a fat binary.
    }
    if (isFull()) break;
  }
  return [...group(found, ({ symbol }) => symbol).values()].flatMap(
    (copies) => copyThatRuns(copies, sm) ?? [],
  );
}

async function* binariesIn(folders: string[]): AsyncGenerator<Buffer> {
  for (const cwd of folders) {
    for (const name of (
      await glob(BINARIES, { cwd, followSymbolicLinks: false, suppressErrors: true })
    ).sort()) {
      const file = await readLeftFile(cwd, name, MAX_FILE_BYTES);
      if (file) yield file;
    }
  }
}

/** Where two programs have different kernels of one name, it is not known which ran, and neither is taken. */
function copyThatRuns(copies: BuiltKernel[], gpu: number | undefined): BuiltKernel | undefined {
  const major = (sm: number) => Math.floor(sm / 10);
  const fits = ({ sm }: BuiltKernel) => gpu !== undefined && sm <= gpu && major(sm) === major(gpu);
  const best = gpu === undefined ? copies.at(-1) : greatest(copies.filter(fits), ({ sm }) => sm);
  const alike = copies.filter(({ sm }) => sm === best?.sm);
  const linked = alike.filter(({ isRelocatable }) => !isRelocatable);
  const [first, ...others] = linked.length > 0 ? linked : alike;
  return others.every(({ digest }) => digest === first?.digest) ? first : undefined;
}
