import { RE2JS } from "re2js";
import { InputError } from "./errors.ts";

export interface Pattern {
  /** The first piece of `text` that matches. */
  find(text: string): string | undefined;
}

/** Compiles a user's regular expression. RE2 matches in linear time, so none can stall a worker. */
export function compilePattern(source: string): Pattern {
  try {
    const expression = RE2JS.compile(source, RE2JS.MULTILINE);
    return {
      find(text) {
        const matcher = expression.matcher(text);
        return matcher.find() ? (matcher.group() ?? "") : undefined;
      },
    };
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    throw new InputError(
      `${reason}. Patterns use RE2's syntax, which has no look-around or back-references.`,
    );
  }
}
