import { expect, it } from "vitest";
import { readListing } from "./listing.ts";

const HEADER = "/cubisect/toolkit/prefix/bin/../targets/x86_64-linux/include/cccl/cub/scan.cuh";
const OUTPUT = `
	.section	.text._Z1kPf,"ax",@progbits
_Z1kPf:
.text._Z1kPf:
	//## File "${HEADER}", line 70 inlined at "/cubisect/checkout/include/grid.h", line 8
	//## File "/cubisect/checkout/include/grid.h", line 8 inlined at "/cubisect/work/k.cu", line 3
	//## File "/cubisect/work/k.cu", line 3
        /*0000*/                   FADD R6, R5.reuse, R5 ;
        /*0010*/                   MOV R3, 0x20 ;
	//## File "/cubisect/work/k.cu", line 4
        /*0020*/                   MOV R2, 0x40 ;
        /*0030*/              @!P0 CALL.REL.NOINC \`($__internal_0_$__cuda_sm3x_div) ;
        /*0040*/                   EXIT ;
        .type           $__internal_0_$__cuda_sm3x_div,@function
$__internal_0_$__cuda_sm3x_div:
        /*0050*/                   RET.REL.NODEC R2 \`(_Z1kPf) ;
.L_x_1:
        /*0060*/                   BRA \`(.L_x_1);
        /*0070*/                   NOP;
.L_x_2:
`;

it("reads instructions without their addresses and padding, each with its source", () => {
  const inlined = {
    source: { file: "cub/scan.cuh", line: 70 },
    userSource: { file: "include/grid.h", line: 8 },
  };
  const own = { source: { file: "k.cu", line: 4 }, userSource: { file: "k.cu", line: 4 } };
  expect(readListing(OUTPUT, "_Z1kPf")).toEqual([
    { text: "FADD R6, R5, R5", ...inlined },
    { text: "MOV R3, 0x20", ...inlined },
    { text: "MOV R2, `(return)", ...own },
    { text: "@!P0 CALL.REL.NOINC `(__cuda_sm3x_div)", ...own },
    { text: "EXIT", ...own },
    { text: "__cuda_sm3x_div:" },
    { text: "RET.REL.NODEC R2 `(kernel)" },
  ]);
});
