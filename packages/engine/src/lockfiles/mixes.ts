import { type Axis, required, type Selection, withoutBuildString } from "@cubisect/model";
import { plural, withoutEcosystem } from "@cubisect/wording";
import { type DrillContext, type Side, sideOf } from "../drill/context.ts";

type Locked = Record<string, string>;

export class BudgetSpent extends Error {}

/** The environments between two lockfiles: the old one, with some packages as the new one has them. */
export class Mixes {
  readonly old: Locked;
  readonly new: Locked;
  readonly #sides = new Map<string, NonNullable<Side>>();

  constructor(
    private readonly context: DrillContext,
    { candidates: [old, newer], moves = [] }: Axis,
    readonly pins: Selection,
  ) {
    this.old = required(old?.locked, "The old environment");
    this.new = required(newer?.locked, "The new environment");
    this.#sides.set(keyOf([]), "old").set(keyOf(moves.map(({ name }) => name)), "new");
  }

  with(moved: string[]): Locked {
    const kept = Object.entries(this.old).filter(([name]) => !moved.includes(name));
    return Object.fromEntries([
      ...kept,
      ...Object.entries(this.new).filter(([name]) => moved.includes(name)),
    ]);
  }

  async sideOf(moved: string[]): Promise<NonNullable<Side>> {
    const which = moved.length > 3 ? plural(moved.length, "package") : moved.map(withoutEcosystem).join(", ");
    const candidate = `${this.context.change.from} + ${which}`;
    const selection = { ...this.pins, locked: this.with(moved) };
    const side =
      this.#sides.get(keyOf(moved)) ?? (await sideOf(this.context, "dependency", candidate, selection));
    if (!side) throw new BudgetSpent();
    this.#sides.set(keyOf(moved), side);
    return side;
  }

  /** A package's two versions as a reader knows them. Builds are named only where nothing else differs. */
  versionsOf(name: string): { from: string | null; to: string | null } {
    const pins = [this.old[name], this.new[name]];
    const short = pins.map((pin) => pin && (/^\d/.test(pin) ? withoutBuildString(pin) : endOfAddress(pin)));
    const [from = null, to = null] = short[0] === short[1] ? pins : short;
    return { from, to };
  }
}

function keyOf(names: string[]): string {
  return names.toSorted().join();
}

/** The commit or the file that ends a package's address. */
function endOfAddress(pin: string): string {
  return pin.replace(/#.*/, "").replace(/.*[@/]/, "");
}
