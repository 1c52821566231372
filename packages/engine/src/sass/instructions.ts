import type { MachineCodeDiff, SassLine } from "@cubisect/model";
import { rollup, sort, union } from "d3-array";

/** The first that matches an opcode names its kind. The groups follow NVIDIA's tables of the instruction sets. */
const KINDS: [kind: string, opcodes: RegExp][] = [
  ["local memory", /^(LDL|STL)$/],
  ["shared memory", /^(LDS|LDSM|STS|STSM|STAS|ATOMS)$/],
  ["constant memory", /^(U?LDC|LDCU)$/],
  ["tensor", /MMA|^(LDTM|STTM|UTC)/],
  ["global memory", /^(LD|ST|ATOM|RED$|REDG|UTMA|UBLK|CCTL|TEX|TLD|TX[DQ]|SU(LD|ST|ATOM|RED))/],
  [
    "synchronisation",
    /^(BAR|MEMBAR|DEPBAR|ERRBAR|FENCE|SYNCS|WARPSYNC|WARPGROUP|SHFL|VOTE|MATCH|C?REDUX|UCGABAR)/,
  ],
  ["control", /^(BR[AX]|JM[PX]|CALL|RET|EXIT|BSSY|BSYNC|BREAK|BPT|KILL|YIELD|NOP|SSY|SYNC|PBK|BRK|LEPC)/],
  ["conversion", /^U?([FI]2[FI]|FRND)/],
  ["move", /^(U?(MOV|SEL|PRMT|P2U?R)|C?S2U?R|U?R2U?[RP]|IMAD\.MOV)/],
  ["integer", /^U?(I|VI|VABS|LEA|LOP|PLOP|PSETP|SH[FLR]|SGXT|POPC|FLO|BREV|BMSK|BF[EI]|XMAD)/],
  ["floating point", /^U?([FDH]|MUFU)/],
];

const MAX_OPCODES = 8;

/** `IADD3` of `@P0 IADD3.X R1, …`. A label has none. `IMAD.MOV` is how the compiler often writes a move. */
export function opcodeOf({ text }: SassLine): string | undefined {
  return text.endsWith(":") ? undefined : /^(?:\{ )?(?:@\S+ )?(IMAD\.MOV|\w+)/.exec(text)?.[1];
}

export function kindOf(opcode: string): string {
  return KINDS.find(([, opcodes]) => opcodes.test(opcode))?.[0] ?? "other";
}

/** How many instructions each side has: in all, by kind, and by opcode. What changed most comes first, after the opcodes of the kind `focus`. */
export function countInstructions(
  before: SassLine[],
  after: SassLine[],
  focus: string | undefined,
): Pick<MachineCodeDiff, "instructions" | "kinds" | "opcodes"> {
  const opcodesIn = (lines: SassLine[]) => lines.flatMap((line) => opcodeOf(line) ?? []);
  const [old, now] = [opcodesIn(before), opcodesIn(after)];
  const countBy = (keyOf: (opcode: string) => string) => {
    const count = (opcodes: string[]) => rollup(opcodes, ({ length }) => length, keyOf);
    const [from, to] = [count(old), count(now)];
    const rows = [...union(from.keys(), to.keys())].map((key) => ({
      key,
      from: from.get(key) ?? 0,
      to: to.get(key) ?? 0,
    }));
    return sort(rows, (row) => -Math.abs(row.to - row.from));
  };
  return {
    instructions: { from: old.length, to: now.length },
    kinds: countBy(kindOf).map(({ key, ...counts }) => ({ kind: key, ...counts })),
    opcodes: sort(
      countBy((opcode) => opcode),
      ({ key }) => kindOf(key) !== focus,
    )
      .filter(({ from, to }) => from !== to)
      .slice(0, MAX_OPCODES)
      .map(({ key, ...counts }) => ({ opcode: key, ...counts })),
  };
}
