import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { InputError } from "@cubisect/model";
import { extract } from "tar-stream";
import { fromBufferPromise } from "yauzl";
import { type Bundle, isClutter, MAX_ENTRIES, MAX_UPLOAD_BYTES, tooLarge, type Upload } from "./upload.ts";

interface Entry {
  name: string;
  kind: "file" | "folder" | "link";
  size: number;
  open(): Promise<AsyncIterable<unknown>>;
}

const unzip = (data: Buffer) => promisify(gunzip)(data, { maxOutputLength: MAX_UPLOAD_BYTES });

/** Unpacks into memory, so no entry ever touches the disk. */
export async function readArchive({ name, bytes }: Upload): Promise<Bundle> {
  const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  try {
    if (/\.zip$/i.test(name)) return await gather(name, zipEntries(data));
    if (/\.tar$/i.test(name)) return await gather(name, tarEntries(data));
    if (/\.(tgz|tar\.gz)$/i.test(name)) return await gather(name, tarEntries(await unzip(data)));
  } catch (error) {
    if (error instanceof InputError || !(error instanceof Error)) throw error;
    if ("code" in error && error.code === "ERR_BUFFER_TOO_LARGE") throw tooLarge(name);
    throw new InputError(`${name} cannot be unpacked (${error.message}). Pack it again, or give its folder.`);
  }
  throw new InputError(`${name} is not a .zip, .tar or .tar.gz. Unpack it, and give its folder.`);
}

async function gather(archive: string, entries: AsyncIterable<Entry>): Promise<Bundle> {
  const uploads: Upload[] = [];
  let count = 0;
  let size = 0;
  for await (const entry of entries) {
    const name = posix.normalize(entry.name.replaceAll("\\", "/"));
    size += entry.size;
    if (++count > MAX_ENTRIES || size > MAX_UPLOAD_BYTES) throw tooLarge(archive);
    if (/^(\/|\.\.(\/|$))/.test(name)) {
      throw new InputError(
        `${archive} holds ${entry.name}, which is outside its folder. Pack relative paths.`,
      );
    }
    if (entry.kind === "folder" || isClutter(name)) continue;
    if (entry.kind === "link") {
      throw new InputError(`${name} in ${archive} is a link or a device. Pack the file itself.`);
    }
    uploads.push({ name, bytes: await buffer(await entry.open()) });
  }
  return { uploads: withoutTopFolder(uploads), leftOut: [] };
}

function withoutTopFolder(uploads: Upload[]): Upload[] {
  const top = `${uploads[0]?.name.split("/")[0]}/`;
  if (!uploads.every(({ name }) => name.startsWith(top))) return uploads;
  return uploads.map(({ name, bytes }) => ({ name: name.slice(top.length), bytes }));
}

const FILE_TYPE = 0o170000;
const SYMBOLIC_LINK = 0o120000;

/** yauzl stops an entry that turns out larger than it declared. */
async function* zipEntries(data: Buffer): AsyncIterable<Entry> {
  const zip = await fromBufferPromise(data);
  for await (const entry of zip.eachEntry()) {
    const isLink = ((entry.externalFileAttributes >>> 16) & FILE_TYPE) === SYMBOLIC_LINK;
    yield {
      name: entry.fileName,
      kind: isLink ? "link" : entry.fileName.endsWith("/") ? "folder" : "file",
      size: entry.uncompressedSize,
      open: () => zip.openReadStreamPromise(entry),
    };
  }
}

async function* tarEntries(data: Buffer): AsyncIterable<Entry> {
  const tar = extract();
  tar.end(data);
  for await (const entry of tar) {
    const { name, type, size = 0 } = entry.header;
    const kind = type === "file" ? "file" : type === "directory" ? "folder" : "link";
    yield { name, kind, size, open: async () => entry };
    entry.resume();
  }
}
