import type { Diagnosis, Files } from "@cubisect/model";
import { diagnosisParts, lineToShow } from "@cubisect/wording";
import { CircleAlert } from "lucide-react";
import { Listing } from "../code/listing.tsx";
import { sourceLines, withRemark } from "../code/source.tsx";
import { capitalised } from "../ui/format.ts";
import { Panel } from "../ui/page.tsx";
import { Notice } from "../ui/states.tsx";
import { Words } from "./words.tsx";

const CONTEXT_LINES = 5;

/** What went wrong on the GPU. It stands beneath its line, if that is one of the reproducer's. */
export function DiagnosisPanel({ diagnosis, files }: { diagnosis: Diagnosis; files: Files }) {
  const { hint } = diagnosis;
  const { file, line } = lineToShow(diagnosis, files);
  const { fault, place, access } = diagnosisParts(diagnosis);
  const source = file && Object.hasOwn(files, file) && files[file];
  const lines = source ? sourceLines(source) : [];
  const what = (
    <>
      <strong>{capitalised(fault)}</strong>
      {access && `: ${access}`}
      {hint && <p>{hint}</p>}
    </>
  );
  return (
    <Panel title="Diagnosis" detail={<Words phrase={place} />}>
      {file && line && line <= lines.length ? (
        <Listing
          file={file}
          lines={withRemark(lines, line, what).slice(
            Math.max(0, line - 1 - CONTEXT_LINES),
            line + CONTEXT_LINES,
          )}
        />
      ) : (
        <div className="padded">
          <Notice tone="bad" icon={CircleAlert}>
            {what}
          </Notice>
        </div>
      )}
    </Panel>
  );
}
