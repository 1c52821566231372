import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { machine } from "node:os";
import { basename, dirname, join } from "node:path";
import { InputError } from "@cubisect/model";
import { explain } from "@renovatebot/pep440";
import { Parser } from "htmlparser2";
import { folderOf } from "../../git/mirror.ts";
import type { Release } from "../source.ts";

interface Download {
  name: string;
  yanked?: boolean;
}

/** PEP 503. */
export function normalName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

export const PYPI = "https://pypi.org/simple";

/** The one given, or the one that uv or pip is set to use. */
export function indexOf(registry: string | undefined): string {
  const { UV_DEFAULT_INDEX, UV_INDEX_URL, PIP_INDEX_URL } = process.env;
  return registry ?? (UV_DEFAULT_INDEX || UV_INDEX_URL || PIP_INDEX_URL || PYPI);
}

export async function releasesIn(index: string, name: string): Promise<Release[]> {
  const folder = folderOf(index);
  const downloads = await (folder ? inFolder(folder, normalName(name)) : onServer(index, normalName(name)));
  const releases = new Map<string, Release>();
  for (const download of downloads) {
    const [, project, version] =
      /^([^-]+)-([^-]+)-.*\.whl$/.exec(download.name) ??
      /^(.+)-([^-]+)\.(?:tar\.gz|zip)$/.exec(download.name) ??
      [];
    if (!project || !version || isForAnotherPlatform(download.name)) continue;
    const parsed = normalName(project) === normalName(name) && explain(version);
    if (!parsed) continue;
    // A release is yanked only when all its files are.
    if (download.yanked && releases.has(version)) continue;
    releases.set(version, {
      version,
      withheld: Boolean(download.yanked || parsed.is_prerelease || parsed.is_devrelease),
      nightly: parsed.is_devrelease && !download.yanked,
      variant: variantOf(version),
    });
  }
  return [...releases.values()];
}

/** PyTorch's CUDA indexes also list wheels for macOS and Arm, which name no variant. */
function isForAnotherPlatform(file: string): boolean {
  const platform = /-([^-]+)\.whl$/.exec(file)?.[1];
  return (
    platform !== undefined &&
    platform !== "any" &&
    !(platform.includes("linux") && platform.includes(machine()))
  );
}

/** The part of a local version that names a kind of build, and not a commit or a day: `2.6.0+cu124` → `cu124`. */
export function variantOf(version: string): string | undefined {
  const segments = version.split("+")[1]?.split(".") ?? [];
  const kept = segments.filter((segment) => !/^(git|g)?[0-9a-f]{6,}$|^git$/i.test(segment));
  return /[a-z]/i.test(kept.join("")) ? kept.join(".") : undefined;
}

/** How uv is told of an index, and the folder that it must be shown for that. */
export async function accessTo(index: string): Promise<{ options: string[]; folder?: string }> {
  const folder = folderOf(index);
  if (!folder) return { options: [`--default-index=${index}`] };
  const entries = await readdir(folder, { withFileTypes: true });
  const projects = entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
  const hasPages = projects.some((project) => existsSync(join(project, "index.html")));
  return {
    options: hasPages
      ? [`--default-index=${folder}`]
      : ["--no-index", ...[folder, ...projects].map((path) => `--find-links=${path}`)],
    // A mirror keeps its files beside `simple`.
    folder: basename(folder) === "simple" ? dirname(folder) : folder,
  };
}

async function inFolder(folder: string, project: string): Promise<Download[]> {
  const page = join(folder, project, "index.html");
  if (existsSync(page)) return linksIn(await readFile(page, "utf8"));
  const names = await Promise.all([folder, dirname(page)].map((path) => readdir(path).catch(() => [])));
  return names.flat().map((name) => ({ name }));
}

async function onServer(index: string, project: string): Promise<Download[]> {
  if (!/^https?:\/\//.test(index) || !URL.canParse(index)) {
    throw new InputError(`There is no Python index at ${index}. Give its folder or URL.`);
  }
  const page = new URL(`${index.replace(/\/+$/, "")}/${project}/`);
  const login = page.username && btoa(decodeURIComponent(`${page.username}:${page.password}`));
  const headers = { accept: "text/html", ...(login && { authorization: `Basic ${login}` }) };
  const refuse = (why: string) =>
    new InputError(`The Python index at ${page.origin} ${why}. Check the network, or pass --offline.`);
  const response = await fetch(page.origin + page.pathname, {
    headers,
    signal: AbortSignal.timeout(60_000),
  }).catch(() => Promise.reject(refuse("cannot be reached")));
  if (response.status === 404) return [];
  if (!response.ok) throw refuse(`answered ${response.status}`);
  return linksIn(await response.text());
}

function linksIn(html: string): Download[] {
  const downloads: Download[] = [];
  new Parser({
    onopentag(tag, { href, ...attributes }) {
      if (tag !== "a" || !href) return;
      const name = basename(href.replace(/[#?].*/, "")).replace(/%2b/gi, "+");
      downloads.push({ name, yanked: "data-yanked" in attributes });
    },
  }).end(html);
  return downloads;
}
