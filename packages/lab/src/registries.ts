import type { Language } from "./languages/language.ts";
import { LANGUAGES } from "./languages/registry.ts";
import { SOURCES } from "./sources/registry.ts";
import type { RegisteredSource } from "./sources/source.ts";

/** All that a lab knows of languages and of the places that packages come from, by the model's names for them. */
export interface Registries {
  languages: Record<string, Language>;
  sources: Record<string, RegisteredSource>;
}

export const BUILT_IN: Registries = { languages: LANGUAGES, sources: SOURCES };
