// Fetches the attachments and gists that a thread links to. Nothing is asked of any host but GitHub's own.
import { type Fetched, MAX_UPLOAD_BYTES, type Upload } from "@cubisect/intake";
import { InputError } from "@cubisect/model";
import { messageOf } from "@cubisect/store";
import type { Thread } from "./thread.ts";

const MAX_LINKS = 5;
const MAX_REDIRECTS = 3;
const TIMEOUT_MS = 20_000;
const TOO_LARGE = `a thread's links may hold ${MAX_UPLOAD_BYTES / 2 ** 20} MiB in all`;

const ADDRESS = /https?:\/\/[^\s<>()[\]"'`]{1,500}(?<![.,;:!?])/g;
const ATTACHMENT = /^\/(?:user-attachments|[\w.-]+\/[\w.-]+)\/files\/\d+\/([^/]+)$/;
const GIST = /^(?:\/gist)?(?:\/[\w-]+)?\/([0-9a-f]{20,32})(?:\/raw\/.*|\/)?$/;
const NOT_READ = /\.(png|jpe?g|gif|svg|webp|mp4|mov|webm|pdf|docx|pptx|xlsx)$/i;

export type Link = { address: string } & (
  | { kind: "attachment"; name: string }
  | { kind: "gist"; id: string }
);

/** GitHub keeps files on hosts of their own. Those of an Enterprise Server are its subdomains. */
export function isOnGitHub(url: URL, site: URL): boolean {
  if (url.username || url.protocol !== site.protocol || url.port !== site.port) return false;
  const domains = site.hostname === "github.com" ? ["github.com", "githubusercontent.com"] : [site.hostname];
  return domains.some((domain) => url.hostname === domain || url.hostname.endsWith(`.${domain}`));
}

/** The attachments and gists of that GitHub which these posts link to, each once. */
export function linksIn(posts: string[], site: URL): Link[] {
  const addresses = new Set(posts.flatMap((post) => post.match(ADDRESS) ?? []));
  return [...addresses].flatMap((address): Link[] => {
    const url = URL.canParse(address) && new URL(address);
    if (!url || !isOnGitHub(url, site)) return [];
    const isGist = url.hostname.startsWith("gist.") || url.pathname.startsWith("/gist/");
    const id = isGist && GIST.exec(url.pathname)?.[1];
    if (id) return [{ kind: "gist", address, id }];
    const name = ATTACHMENT.exec(url.pathname)?.[1]?.replaceAll("%20", " ");
    return name && !NOT_READ.test(name) ? [{ kind: "attachment", address, name }] : [];
  });
}

/** What the links of these posts lead to, with a note on each that could not be had. */
export async function fetchLinks(
  thread: Thread,
  posts: string[],
): Promise<{ fetched: Fetched[]; notes: string[] }> {
  const site = new URL(thread.botCommand.repository.url);
  const links = linksIn(posts, site);
  const fetched: Fetched[] = [];
  const notes =
    links.length > MAX_LINKS ? [`Only the first ${MAX_LINKS} attachments and gists were fetched.`] : [];
  let room = MAX_UPLOAD_BYTES;
  const take = (name: string, bytes: Uint8Array): Upload => {
    room -= bytes.length;
    if (room < 0) throw new InputError(TOO_LARGE);
    return { name, bytes };
  };

  async function uploadsOf(link: Link): Promise<Upload[]> {
    if (link.kind === "attachment") return [take(link.name, await download(link.address, site, room))];
    const uploads: Upload[] = [];
    for (const { name, text, address } of await thread.gistFiles(link.id))
      uploads.push(take(name, text === undefined ? await download(address, site, room) : Buffer.from(text)));
    return uploads;
  }

  for (const link of links.slice(0, MAX_LINKS)) {
    try {
      fetched.push({ address: link.address, uploads: await uploadsOf(link) });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      notes.push(
        `The ${link.kind} ${link.kind === "gist" ? link.id : link.name} was not fetched: ${error.message}.`,
      );
    }
  }
  return { fetched, notes };
}

/** It sends no token, and checks the host of every redirect before it follows it. */
async function download(address: string, site: URL, room: number): Promise<Uint8Array> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    let url = new URL(address);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (!isOnGitHub(url, site)) throw new InputError("it leads away from GitHub");
      const response = await fetch(url, {
        redirect: "manual",
        signal,
        headers: { "user-agent": "cubisect" },
      });
      if (response.ok) return await bodyOf(response, room);
      await response.body?.cancel();
      const next = response.headers.get("location");
      if (!next) throw new InputError(`GitHub answered ${response.status}`);
      url = new URL(next, url);
    }
    throw new InputError("it is redirected too often");
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(messageOf(error));
  }
}

async function bodyOf({ body }: Response, room: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > room) throw new InputError(TOO_LARGE);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
