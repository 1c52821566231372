import type { Axis, Footprint, Order, Selection } from "@cubisect/model";
import { type Script, ScriptedLab } from "./scripted-lab.ts";

/** Files are letters. Each commit edits the one in `edits`, and `reads` gives those that its build reads. */
export class ScriptedRepository extends ScriptedLab {
  constructor(
    script: Script,
    readonly edits: string,
    readonly reads: (commit: number) => string | undefined = () => "a",
  ) {
    super({ parents: {}, ...script });
  }

  footprint({ selection }: Order): Footprint | undefined {
    const files = this.reads(Number(selection.commit));
    return files ? { files: [...files], names: [] } : undefined;
  }

  async alike({ candidates }: Axis, _: Selection, { files }: Footprint): Promise<number[]> {
    return candidates.map(({ parents }, at) =>
      at === 0 || files.includes(this.edits.charAt(at)) ? at : (parents?.at(-1) ?? at - 1),
    );
  }
}
