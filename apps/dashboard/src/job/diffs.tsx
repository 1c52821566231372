import type { ChangeSection, Fact } from "@cubisect/wording";
import { diffLines } from "../code/diff.ts";
import { Listing } from "../code/listing.tsx";
import { Panel } from "../ui/page.tsx";
import { Words } from "./words.tsx";

export function diffAnchor(changeIndex: number, { topic }: Fact): string {
  return `${topic}-${changeIndex + 1}`;
}

/** A panel for each fact that comes with a diff. */
export function Diffs({ changes }: { changes: ChangeSection[] }) {
  return changes.flatMap(({ range, facts }, index) =>
    facts.map((fact) => {
      const { label, aside = [], remarks = [], diff } = fact;
      if (!diff) return null;
      const id = diffAnchor(index, fact);
      const detail = <Words phrase={changes.length > 1 ? [...aside, ", ", range] : aside} />;
      const said = remarks.map((remark, at) => (
        <span key={at} className="muted">
          <Words phrase={[remark]} />
        </span>
      ));
      return (
        <Panel key={id} id={id} title={label} detail={detail} actions={said}>
          <div className="ruled">
            {diff.map((hunk) => (
              <div key={hunk.id}>
                <h3 className="file-name mono">{hunk.file}</h3>
                <Listing file={hunk.file} lines={diffLines(hunk.diff)} />
              </div>
            ))}
          </div>
        </Panel>
      );
    }),
  );
}
