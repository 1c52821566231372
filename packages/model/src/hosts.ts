import { InputError } from "./errors.ts";

const ENTRY = /^(\*\.)?([a-z\d_-]+(?:\.[a-z\d_-]+)*|\[[\da-f:.]+\])(?::(\d{1,5}))?$/;

/** Reads CUBISECT_HOSTS. Undefined means that it is not set, and so that nothing is fenced. */
export function parseHosts(text: string | undefined): string[] | undefined {
  if (!text?.trim()) return undefined;
  const hosts = text.toLowerCase().match(/[^\s,]+/g) ?? [];
  const wrong = hosts.find((host) => !ENTRY.test(host));
  if (!wrong) return hosts;
  throw new InputError(
    `CUBISECT_HOSTS has "${wrong}". Write each like pypi.org, *.julialang.org or mirror:8080.`,
  );
}

/** Whether a host is listed by its own name, by a wildcard only, or not at all. */
export function listingOf(hosts: string[], hostname: string, port: number): "name" | "wildcard" | undefined {
  const wanted = hostname.toLowerCase().replace(/\.$/, "");
  const entries = hosts.flatMap((host) => {
    const [, wildcard, name, only] = ENTRY.exec(host) ?? [];
    return only && Number(only) !== port ? [] : [{ wildcard, name }];
  });
  if (entries.some(({ wildcard, name }) => !wildcard && name === wanted)) return "name";
  return entries.some(({ wildcard, name }) => wildcard && wanted.endsWith(`.${name}`))
    ? "wildcard"
    : undefined;
}
