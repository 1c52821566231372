import { type Inspection, needsNoReproducer } from "@cubisect/model";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { fetchJson } from "../service/request.ts";
import { Panel } from "../ui/page.tsx";
import { useSettled } from "../ui/settled.ts";
import { Refused } from "../ui/states.tsx";
import { forWatch } from "../watches/draft.ts";
import { Axes } from "./axes.tsx";
import { Criterion } from "./criterion.tsx";
import { type Draft, draftFrom, type Editing } from "./draft.ts";
import { FileEditor } from "./file-editor.tsx";
import { MoreOptions, OptionField } from "./options.tsx";
import { ProjectOptions } from "./project-options.tsx";
import { type Report, ReportInput } from "./report-input.tsx";
import { Understood } from "./understood.tsx";
import "./submit.css";

interface Props {
  /** An earlier request to change. Without one, the form starts from a report. */
  start?: Draft;
  /** The fields that say what is to be done with the reproducer. */
  purpose: (editing: Editing) => ReactNode;
  /** For a watch: what it follows. */
  follow?: string;
  action: string;
  sending: { isPending: boolean; error: Error | null };
  onSubmit: (draft: Draft) => void;
}

export function RequestForm({ start, purpose, follow, action, sending, onSubmit }: Props) {
  const [report, setReport] = useState<Report>();
  const [choice, setChoice] = useState(0);
  /** The user's corrections, which win over whatever is read. */
  const [edits, setEdits] = useState<Partial<Draft>>({});
  const settled = useSettled(report, 400);
  const reading = useQuery({
    queryKey: ["inspect", settled?.serial],
    queryFn: ({ signal }) => fetchJson<Inspection>("/inspect", { body: settled?.form, signal }),
    enabled: settled !== undefined,
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  // A report's code, flags and versions are not those of the project's own test.
  const isUnused = Boolean(edits.test?.trim());
  const inspection = isUnused ? undefined : report && reading.data;
  const isReading = report !== settled || reading.isFetching;
  const read = start ?? draftFrom(inspection, choice);
  const draft = { ...(follow === undefined ? read : forWatch(read)), ...edits };
  const editing: Editing = { draft, follow, edit: (changes) => setEdits({ ...edits, ...changes }) };
  const hasFiles = Object.keys(draft.files).length > 0;
  const hasSubject = hasFiles || needsNoReproducer(draft);
  const pick = (next: number) => {
    setChoice(next);
    setEdits(({ files: _, entry: __, ...options }) => options);
  };

  return (
    <form
      className="request-form"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(draft);
      }}
    >
      <div className="stack">
        {!start && (
          <ReportInput
            onChange={(next) => {
              setReport(next);
              pick(0);
            }}
          />
        )}
        {report && <Refused error={reading.error ?? reading.failureReason} />}
        {report && isUnused && (
          <p className="muted">This is not used, because the job runs one of the project's own tests.</p>
        )}
        {inspection && <Understood inspection={inspection} choice={choice} onChoose={pick} />}
        {hasFiles && <FileEditor {...editing} />}
      </div>
      <Panel title="What to test">
        <div className="ruled">
          <div className="stack padded">{purpose(editing)}</div>
          <div className="stack padded">
            <Axes {...editing} pinned={follow !== undefined || draft.kind === "run"} />
          </div>
          <ProjectOptions {...editing} />
          <div className="stack padded">
            <Criterion {...editing} />
            <OptionField name="flags" {...editing} />
            <OptionField name="entry" {...editing} />
          </div>
          <MoreOptions {...editing} />
          <div className="stack tight padded">
            <Refused error={sending.error} />
            <div className="row apart">
              <small role="status">
                {isReading ? "Reading…" : !hasSubject && "It needs a reproducer, or the project's own test."}
              </small>
              <button
                type="submit"
                className="primary"
                disabled={!hasSubject || isReading || sending.isPending}
              >
                {action}
              </button>
            </div>
          </div>
        </div>
      </Panel>
    </form>
  );
}
