/** One logical line of a script. */
export interface Statement {
  /** As it was written, with its indentation and its line break. */
  text: string;
  /** Trimmed, without comments, and with every string emptied. */
  bare: string;
}

/** A longer script is generated data, and would take seconds to split. */
export const MAX_SPLIT_CHARACTERS = 2 ** 20;

const PYTHON_TOKEN =
  /#.*|"""[\s\S]*?(?:(?<!\\)"""|$)|'''[\s\S]*?(?:(?<!\\)'''|$)|"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'?|\\\r?\n|[^#"'\\\n()[\]{}]+|[\s\S]/y;
/** A notebook's magics and shell lines do not follow Python's rules for quotes and brackets. */
const IPYTHON_LINE = /[ \t]*(?:\w+ *= *)?[!%](?:\\\n|.)*/y;

export function pythonStatements(code: string): Statement[] {
  const statements: Statement[] = [];
  let start = 0;
  let bare = "";
  let depth = 0;
  for (let at = 0; at < code.length; ) {
    const token = (at === start && tokenAt(IPYTHON_LINE, code, at)) || tokenAt(PYTHON_TOKEN, code, at);
    at += token.length;
    depth = Math.max(0, depth + bracketStep(token));
    bare += bareToken(token);
    if (at < code.length && (token !== "\n" || depth > 0)) continue;
    statements.push({ text: code.slice(start, at), bare: bare.trim() });
    start = at;
    bare = "";
  }
  return statements;
}

const JULIA_TOKEN =
  /#=[\s\S]*?(?:=#|$)|#.*|"""[\s\S]*?(?:"""|$)|"[^"\\]*(?:\\[\s\S][^"\\]*)*"?|'\\?.'|[.:@]?\w+|[ \t]+|[\s\S]/y;
const JULIA_BLOCK = /^(function|macro|struct|abstract|primitive|if|for|while|let|begin|try|do|quote)$/;

/** A block, up to its `end`, is one statement. A module is not a block, since its code runs at once. */
export function juliaStatements(code: string): Statement[] {
  const statements: Statement[] = [];
  let start = 0;
  let bare = "";
  let brackets = 0;
  let blocks = 0;
  let isContinued = false;
  for (let at = 0; at < code.length; ) {
    const token = tokenAt(JULIA_TOKEN, code, at);
    at += token.length;
    brackets = Math.max(0, brackets + bracketStep(token));
    if (brackets === 0 && JULIA_BLOCK.test(token)) blocks++;
    if (brackets === 0 && token === "end") blocks = Math.max(0, blocks - 1);
    const kept = token === ";" ? " " : bareToken(token);
    bare += kept;
    if (kept.trim()) isContinued = /^[=,+*&|?-]$/.test(kept);
    const ends = (token === "\n" || token === ";") && brackets + blocks === 0 && !isContinued;
    if (at < code.length && !ends) continue;
    statements.push({ text: code.slice(start, at), bare: bare.trim() });
    start = at;
    bare = "";
  }
  return statements;
}

function tokenAt(pattern: RegExp, code: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.test(code) ? code.slice(at, pattern.lastIndex) : "";
}

function bracketStep(token: string): number {
  return /^[([{]$/.test(token) ? 1 : /^[)\]}]$/.test(token) ? -1 : 0;
}

function bareToken(token: string): string {
  if (token.startsWith("#")) return "";
  if (/^("|'.)/s.test(token)) return '""';
  return /^\\?\r?\n$/.test(token) ? " " : token;
}
