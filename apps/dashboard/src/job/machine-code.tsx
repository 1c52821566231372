import type { ChangeSection, KernelDiff } from "@cubisect/wording";
import { Fragment } from "react";
import { unifiedLines } from "../code/diff.ts";
import { Listing } from "../code/listing.tsx";
import { Panel } from "../ui/page.tsx";
import { diffAnchor } from "./diffs.tsx";
import { Words } from "./words.tsx";
import "./machine-code.css";

/** A longer diff starts folded, so that its summary is what the reader meets. */
const MAX_OPEN_LINES = 40;

/** A panel for each change that comes with different SASS. */
export function MachineCode({ changes }: { changes: ChangeSection[] }) {
  return changes.flatMap(({ range, facts }, index) =>
    facts.map((fact) => {
      if (!fact.kernelDiffs) return null;
      const id = diffAnchor(index, fact);
      return (
        <Panel key={id} id={id} title={fact.label} detail={<Words phrase={[range]} />}>
          <div className="ruled">
            {fact.kernelDiffs.map((kernel, at) => (
              <Kernel key={at} {...kernel} />
            ))}
          </div>
        </Panel>
      );
    }),
  );
}

function Kernel({ kernel, summary, remarks, diff }: KernelDiff) {
  const lines = unifiedLines(diff);
  return (
    <div className="machine-code">
      <h3 className="file-name">
        <Words phrase={kernel} />
      </h3>
      <dl>
        {summary.map(({ label, lines: phrases }) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>
              {phrases.map((phrase, at) => (
                <div key={at}>
                  <Words phrase={phrase} />
                </div>
              ))}
            </dd>
          </Fragment>
        ))}
      </dl>
      <details open={lines.length <= MAX_OPEN_LINES}>
        <summary>
          The diff. <span className="muted">{remarks.join(" ")}</span>
        </summary>
        <Listing file="SASS" lines={lines} />
      </details>
    </div>
  );
}
