import { type Files, InputError, type Language, languageOfFile } from "@cubisect/model";

/** The files that are sources of these languages, or a lone file of any name. */
export function sourcesOf(files: Files, ...languages: Language[]): string[] {
  const names = Object.keys(files).sort();
  const sources = names.filter((name) =>
    languages.some((language) => language === languageOfFile(name, files[name])),
  );
  if (sources.length > 0) return sources;
  if (names.length === 1) return names;
  throw new InputError(`None of the reproducer's files is a ${languages[0]} source. Check their extensions.`);
}
