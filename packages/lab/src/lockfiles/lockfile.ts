import type { Ecosystem } from "@cubisect/model";

/** One package of a saved environment. */
export interface Pin {
  ecosystem: Ecosystem;
  name: string;
  /**
   * A version, which for conda may end in `=BUILD`. If it does not start with a digit, it is what follows the name
   * in the ecosystem's own syntax, such as `>=1.2`. Empty: any version.
   */
  pin: string;
}

/** What a saved environment holds. */
export interface Lockfile {
  /** A package may come several times, for different platforms. */
  pins: Pin[];
  /** The packages that came from a folder or a file of its machine, each with what is known of its version. */
  local: Record<string, string>;
  notes: string[];
  /** The version of Julia that wrote a Manifest. */
  julia?: string;
}

export function idOf({ ecosystem, name }: Pin): string {
  return `${ecosystem}:${name}`;
}

export function joined(...parts: Partial<Lockfile>[]): Lockfile {
  return {
    pins: parts.flatMap(({ pins = [] }) => pins),
    local: Object.assign({}, ...parts.map(({ local }) => local)),
    notes: parts.flatMap(({ notes = [] }) => notes),
  };
}

/** A pin as pip or conda takes it. */
export function requirementOf({ name, pin }: Pin): string {
  return /^\d/.test(pin) ? `${name}==${pin}` : name + pin;
}
