import { plural } from "@cubisect/wording";
import { Fragment, type ReactNode, useMemo, useState } from "react";
import { Scroll } from "../ui/page.tsx";
import type { Tone } from "../ui/status.tsx";
import { highlight } from "./highlight.ts";
import "./code.css";

export interface Line {
  text: string;
  /** What stands to its left: its numbers, and a sign. */
  margin: (string | number)[];
  tone?: Tone;
  /** Shown beneath it. */
  remark?: ReactNode;
}

const LINES_AT_ONCE = 400;

export function Listing({ file, lines }: { file: string; lines: Line[] }) {
  const [limit, setLimit] = useState(LINES_AT_ONCE);
  const shown = lines.slice(0, limit);
  const text = shown.map((line) => line.text).join("\n");
  const tokens = useMemo(() => highlight(file, text), [file, text]);
  return (
    <>
      <Scroll label={file}>
        <div className="listing mono">
          {shown.map(({ margin, tone, remark }, index) => (
            <Fragment key={index}>
              <div className="line" data-tone={tone}>
                {margin.map((mark, column) => (
                  <span key={column} className="margin">
                    {mark}
                  </span>
                ))}
                <code>
                  {tokens[index]?.map(({ text, className }, place) => (
                    <span key={place} className={className}>
                      {text}
                    </span>
                  ))}
                </code>
              </div>
              {remark && <div className="remark">{remark}</div>}
            </Fragment>
          ))}
        </div>
      </Scroll>
      {lines.length > limit && (
        <button type="button" className="more" onClick={() => setLimit(limit + LINES_AT_ONCE)}>
          Show more ({plural(lines.length, "line")} in all)
        </button>
      )}
    </>
  );
}
