import * as z from "zod";
import { InputError } from "../errors.ts";
import { MAX_SPLIT_CHARACTERS, pythonStatements } from "./statements.ts";

const Notebook = z.object({
  cells: z.array(z.object({ cell_type: z.string(), source: z.union([z.string(), z.array(z.string())]) })),
  metadata: z
    .object({
      kernelspec: z.object({ language: z.string().optional(), name: z.string().optional() }).optional(),
      language_info: z.object({ name: z.string().optional() }).optional(),
    })
    .optional(),
});

export function isNotebook(name: string): boolean {
  return /\.ipynb$/i.test(name);
}

/** They would replace the version that is being tested, or only describe the machine. */
const SKIPPED_COMMAND =
  /^(sudo +)?((python3? -m |uv )?pip3?|conda|mamba|apt(-get)?) +(-\S+ +)*(install|uninstall|update|upgrade)\b|^nvidia-smi\b/;
const COSMETIC_MAGIC = /^(matplotlib|(re)?load_ext|autoreload|aimport|config|precision|xmode|whos?|history)$/;
const WRAPPING_MAGIC = /^(time|timeit|prun|capture)$/;
const SUBPROCESS = '__import__("subprocess")';
const OS = '__import__("os")';

/** A notebook's code cells as one Python script, with notes on what is done otherwise than in Jupyter. */
export function scriptOfNotebook(name: string, json: string): { code: string; notes: string[] } {
  const skipped: string[] = [];
  let usesShell = false;
  const quote = JSON.stringify;
  const refuse = (magic: string): never => {
    throw new InputError(
      `${name} uses ${magic}, which only Jupyter can run. Replace it with plain Python, or give that code as a file.`,
    );
  };
  const skip = (line: string) => {
    skipped.push(line);
    return "pass";
  };

  function shell(command: string): string {
    usesShell = true;
    // IPython fills in {name} and $name from the notebook's variables.
    const filled = `__import__("re").sub(r"(?<![$])\\{(\\w+)\\}|[$](\\w+)", lambda m: str(globals().get(m[1] or m[2], m[0])), ${quote(command)})`;
    return `["bash", "-c", ${filled}]`;
  }

  function line(text: string): string {
    const [, target, sign, rest] = /^(\w+ *= *)?([!%])(.*)/s.exec(text) ?? [];
    if (rest === undefined) return /^\?{0,2}[\w.]+\?{1,2}$|^\?/.test(text) ? "pass" : text;
    if (SKIPPED_COMMAND.test(rest.trim())) return skip(text);
    if (sign === "!" && target)
      return `${target}${SUBPROCESS}.check_output(${shell(rest)}, text=True).splitlines()`;
    if (sign === "!") return `${SUBPROCESS}.check_call(${shell(rest)})`;
    const magic = rest.replace(/\s.*/s, "");
    const words = rest.slice(magic.length).trim();
    if (COSMETIC_MAGIC.test(magic)) return "pass";
    if (WRAPPING_MAGIC.test(magic))
      return (target ?? "") + line(words.replace(/^(-[nrp] *\d+ +|-[qo] +)*/, ""));
    if (magic === "cd") return `${OS}.chdir(${quote(words)})`;
    if (magic === "run" && /^\S+\.py$/.test(words)) {
      return `globals().update(__import__("runpy").run_path(${quote(words)}, run_name="__main__"))`;
    }
    const [, variable, value] = /^(\w+)[= ] *(.*)/.exec(words) ?? [];
    return magic === "env" && variable
      ? `${OS}.environ[${quote(variable)}] = ${quote(value)}`
      : refuse(`%${magic}`);
  }

  function cell(source: string): string {
    if (source.length > MAX_SPLIT_CHARACTERS) {
      throw new InputError(`${name} has a cell of over 1 MiB. Move its data to a file.`);
    }
    const [header, magic, words] = /^\s*%%(\w+) *(.*)\n?/.exec(source) ?? [];
    if (!header || !magic || words === undefined) {
      const converted = pythonStatements(source).map(({ text }) =>
        text.replace(text.trim(), (statement) => line(statement)),
      );
      return converted.join("");
    }
    const body = source.slice(header.length);
    if (WRAPPING_MAGIC.test(magic)) return cell(body);
    if (/^(markdown|html|latex|svg)$/.test(magic)) return "";
    if (/^(bash|sh|shell)$/.test(magic)) {
      const kept = body.split("\n").map((one) => (SKIPPED_COMMAND.test(one) ? `: ${skip(one)}` : one));
      usesShell = true;
      return `${SUBPROCESS}.check_call(["bash", "-c", ${quote(kept.join("\n"))}])`;
    }
    if (!/^(write)?file$/.test(magic)) return refuse(`%%${magic}`);
    const [path, mode] = words.startsWith("-a ") ? [words.slice(3), "a"] : [words, "w"];
    return `with open(${quote(path.trim())}, "${mode}") as _file: _file.write(${quote(body)})`;
  }

  const cells = codeCells(name, json).map(cell).join("\n");
  const lacksDisplay = /\bdisplay\(/.test(cells) && !/\bimport .*\bdisplay\b/.test(cells);
  const notes = [
    ...(skipped.length > 0
      ? [`These lines of ${name} were left out: ${skipped.slice(0, 5).join("; ")}.`]
      : []),
    ...(usesShell ? [`A shell command of ${name} that fails counts as a failure, unlike in Jupyter.`] : []),
  ];
  return { code: `${lacksDisplay ? "display = print\n" : ""}${cells}\n`, notes };
}

function codeCells(name: string, json: string): string[] {
  let notebook: z.infer<typeof Notebook>;
  try {
    notebook = Notebook.parse(JSON.parse(json.replace(/^\uFEFF/, "")));
  } catch {
    throw new InputError(
      `${name} cannot be read as a notebook. Save it again from Jupyter, or give a script.`,
    );
  }
  const { kernelspec, language_info: info } = notebook.metadata ?? {};
  const kernel = kernelspec?.language ?? info?.name ?? kernelspec?.name;
  if (kernel && !/python/i.test(kernel)) {
    throw new InputError(
      `${name} is a notebook for ${kernel}, and only Python notebooks are run. ` +
        "Give the script that `jupyter nbconvert --to script` makes of it.",
    );
  }
  return notebook.cells
    .filter(({ cell_type }) => cell_type === "code")
    .map(({ source }) => [source].flat().join("").replaceAll("\r\n", "\n"));
}
