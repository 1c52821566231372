import type { Ecosystem } from "@cubisect/model";
import { conda } from "./conda/conda.ts";
import { julia } from "./julia/julia.ts";
import { pypi } from "./pypi/pypi.ts";
import type { RegisteredSource } from "./source.ts";

/** Those that come after the same thing are installed in this order. */
export const SOURCES: Record<Ecosystem, RegisteredSource> = {
  conda: { source: conda, after: "toolkit" },
  julia: { source: julia, after: "checkout" },
  pypi: { source: pypi, after: "checkout" },
};
