import type { Language as LanguageName } from "@cubisect/model";
import { cpp } from "./cpp.ts";
import { cuda } from "./cuda.ts";
import { fortran } from "./fortran.ts";
import { julia } from "./julia.ts";
import type { Language } from "./language.ts";
import { python } from "./python.ts";
import { shell } from "./shell.ts";

export const LANGUAGES: Record<LanguageName, Language> = { cuda, cpp, fortran, julia, python, shell };
