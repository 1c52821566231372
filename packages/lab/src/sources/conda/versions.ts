type Part = number | string;

/** `1!2.0rc1` → the epoch, then each component as its runs of digits and of letters. */
function componentsOf(version: string): Part[][] {
  const withEpoch = /^\d+!/.test(version) ? version : `0!${version}`;
  return withEpoch
    .toLowerCase()
    .split(/[!._+-]/)
    .map((component) => {
      const parts = (component.match(/\d+|\D+/g) ?? []).map((run) => (/^\d/.test(run) ? Number(run) : run));
      return typeof parts[0] === "string" ? [0, ...parts] : parts;
    });
}

/** `dev` comes before other words, words before numbers, and `post` after all. */
function compareParts(a: Part, b: Part): number {
  const rank = (part: Part) => (part === "dev" ? 0 : part === "post" ? 3 : typeof part === "string" ? 1 : 2);
  return rank(a) - rank(b) || (a < b ? -1 : a > b ? 1 : 0);
}

function compareLists<T>(a: T[], b: T[], missing: T, compare: (a: T, b: T) => number): number {
  for (let index = 0; index < Math.max(a.length, b.length); index++) {
    const order = compare(a[index] ?? missing, b[index] ?? missing);
    if (order !== 0) return order;
  }
  return 0;
}

export function compareVersions(a: string, b: string): number {
  return compareLists(componentsOf(a), componentsOf(b), [], (x, y) => compareLists(x, y, 0, compareParts));
}

export function isPreRelease(version: string): boolean {
  return /(?<![a-z])(dev|rc|alpha|beta|pre)(?![a-z])|\d[ab]\d/i.test(version);
}

/** `12.4.131` → `12.4`. */
export function minorOf(version: string): string {
  return version.split(".").slice(0, 2).join(".");
}
