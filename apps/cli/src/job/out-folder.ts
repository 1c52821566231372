import { mkdir, readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { faultOfFiles, InputError, type Reduced } from "@cubisect/model";
import { withoutTilde } from "./paths.ts";

/** Makes a folder for results. It must be empty, so that nothing is overwritten and no stray file joins them. */
export async function prepareOutFolder(given: string): Promise<void> {
  const folder = withoutTilde(given);
  const held = await mkdir(folder, { recursive: true })
    .then(() => readdir(folder))
    .catch((error: Error) => {
      throw new InputError(`The folder ${given} cannot be made (${error.message}).`);
    });
  if (held.length > 0) throw new InputError(`${given} is not empty. Give a new folder.`);
}

export async function saveReduced(given: string, { files, binaryFiles = {} }: Reduced): Promise<void> {
  // A service must not be able to name files outside the folder.
  const fault = faultOfFiles(files, binaryFiles);
  if (fault) throw new InputError(fault);
  const save = async (name: string, content: string, encoding: BufferEncoding) => {
    const path = join(withoutTilde(given), name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content, encoding);
  };
  for (const [name, text] of Object.entries(files)) await save(name, text, "utf8");
  for (const [name, base64] of Object.entries(binaryFiles)) await save(name, base64, "base64");
}
