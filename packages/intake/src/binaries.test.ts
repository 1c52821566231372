import { expect, it } from "vitest";
import { inspect, requestFrom } from "./index.ts";

const ELF = "\x7fELF\0";
const read = (files) =>
  inspect(Object.entries(files).map(([name, content]) => ({ name, bytes: Buffer.from(content) })));

it("carries data byte for byte, also when a request is sent on to a service", async () => {
  const given = { "a.sh": "true", "table.csv": "\uFEFFa\r\n", "w.f32": [0x3f, 0x9e, 0xff], zeros: [0, 0] };
  const request = requestFrom(await read(given), { kind: "run" });
  expect(request.files["table.csv"]).toBe("\uFEFFa\r\n");
  expect(request.binaryFiles).toEqual({ "w.f32": "P57/", zeros: "AAA=" });
  const { files, ...options } = request;
  expect(requestFrom(await read(files), options)).toEqual(request);
});

it.each([
  [{ "main.cpp": "int main() {}", main: ELF, "main.o": ELF }, []],
  [{ "run.sh": "./tool", tool: ELF, other: ELF }, ["tool"]],
  [{ "run.sh": "make && ./app", Makefile: "app: a.o", "a.c": "int main() {}", app: ELF, "a.o": ELF }, []],
  [
    { "run.sh": "g++ a.cpp blob.o -o app && ./app", "a.cpp": "int main() {}", app: ELF, "blob.o": ELF },
    ["blob.o"],
  ],
  [{ "a.py": "load()", "k.cubin": ELF, "profile.bin": Buffer.alloc(2 ** 23) }, ["k.cubin"]],
])("leaves out build products, and what has no room, unless they are named (%#)", async (files, carried) => {
  const { reproducers } = await read(files);
  expect(Object.keys(reproducers[0].binaryFiles ?? {})).toEqual(carried);
});

it("refuses a file that is named, and has no room", async () => {
  await expect(read({ "a.py": 'open("w.bin")', "w.bin": Buffer.alloc(2 ** 23) })).rejects.toThrow("8 MiB");
});
