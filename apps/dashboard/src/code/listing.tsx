import { plural } from "@cubisect/wording";
import { Fragment, type ReactNode, useMemo, useState } from "react";
import { Scroll } from "../ui/page.tsx";
import type { Tone } from "../ui/status.tsx";
import { highlight } from "./highlight.ts";
import "./code.css";

export interface Line {
  text: string;
  /** The line's numbers and a diff's sign, which are shown to its left. */
  margin: (string | number)[];
  tone?: Tone;
  /** A message that is shown beneath the line. */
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
