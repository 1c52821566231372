import { isUtf8 } from "node:buffer";
import { LEFT_OUT } from "@cubisect/model";
import { digestOfBytes } from "../digest.ts";

const MOST_CHARACTERS = 256 * 1024;
const LINES_AT_EACH_END = [1000, 100, 10, 1, 0];

/**
 * Output in a form that can be compared line by line and loses no difference, if `kept` characters of its text
 * will not do. It is cut by lines, because a cut by characters would move with the width of a printed time.
 */
export function comparableOutput(bytes: Buffer, kept: number): string | undefined {
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  const text = bytes.toString(encoding);
  if (encoding === "utf8" && text.length <= kept) return undefined;
  if (text.length <= MOST_CHARACTERS) return text;
  const lines = text.split("\n");
  for (const count of LINES_AT_EACH_END.filter((count) => 2 * count < lines.length)) {
    const tail = lines.length - count - 1;
    const digest = digestOfBytes(lines.slice(count, tail).join("\n"));
    const shortened = [...lines.slice(0, count), `${LEFT_OUT} ${digest}]`, ...lines.slice(tail)].join("\n");
    if (shortened.length <= MOST_CHARACTERS) return shortened;
  }
  return `${LEFT_OUT} ${digestOfBytes(bytes)}]`;
}
