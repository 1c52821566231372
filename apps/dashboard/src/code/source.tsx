import { CornerLeftUp } from "lucide-react";
import type { ReactNode } from "react";
import { Notice } from "../ui/states.tsx";
import type { Line } from "./listing.tsx";

export function sourceLines(text: string): Line[] {
  return text
    .trimEnd()
    .split(/\r?\n/)
    .map((line, index) => ({ text: line, margin: [index + 1] }));
}

/** Marks one line, counted from 1, and says beneath it what is wrong. */
export function withRemark(lines: Line[], number: number | undefined, what: ReactNode): Line[] {
  const remark = (
    <Notice tone="bad" icon={CornerLeftUp}>
      {what}
    </Notice>
  );
  return lines.map((line, index) => (index + 1 === number ? { ...line, tone: "bad", remark } : line));
}
