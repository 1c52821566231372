import { needsNoReproducer } from "@cubisect/model";
import { type ReactNode, useState } from "react";
import { useKept } from "../ui/kept.ts";
import { Panel } from "../ui/page.tsx";
import { Refused } from "../ui/states.tsx";
import { forWatch } from "../watches/draft.ts";
import { Axes } from "./axes.tsx";
import { type Corrections, corrected, standing } from "./corrections.ts";
import { Criterion } from "./criterion.tsx";
import { asPosted, type Draft, draftFrom, type Editing } from "./draft.ts";
import { EntryFields } from "./entry-fields.tsx";
import { FileEditor } from "./file-editor.tsx";
import { inFormWords } from "./form-words.ts";
import { LackedFiles } from "./lacked-files.tsx";
import { MoreOptions, OptionField } from "./options.tsx";
import { ProjectOptions } from "./project-options.tsx";
import { lackedFiles, questionOfVersions } from "./questions.ts";
import { useReading } from "./reading.ts";
import { isEmpty, NO_REPORT } from "./report.ts";
import { ReportInput } from "./report-input.tsx";
import { Understood } from "./understood.tsx";
import { WholeEnvironments } from "./whole-environments.tsx";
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
  const [report, setReport] = useKept("report", NO_REPORT);
  const [picked, pick] = useKept("reproducer", { serial: 0, choice: 0 });
  const [corrections, setCorrections] = useKept<Corrections>("corrections", {});
  /** The missing files that the user has chosen to go without. */
  const [waived, setWaived] = useState("");
  const { serial, isReading, error, ...reading } = useReading(report);
  // A report's code, flags and versions are not those of the project's own test.
  const isUnused = Boolean(standing(corrections, undefined).test?.trim());
  const inspection = isUnused ? undefined : reading.inspection;
  const choice = picked.serial === serial && inspection?.reproducers[picked.choice] ? picked.choice : 0;
  const read = start ?? draftFrom(inspection, choice);
  const source = inspection && serial !== undefined ? { report: serial, choice, read } : undefined;
  const typed = standing(corrections, source);
  const draft = { ...(follow === undefined ? read : forWatch(read)), ...typed };
  const editing: Editing = {
    draft,
    follow,
    edit: (changes) => setCorrections((before) => corrected(before, changes, source)),
  };
  const pinned = follow !== undefined || draft.kind === "run";
  const hasFiles = Object.keys(draft.files).length > 0;
  const hasSubject = hasFiles || needsNoReproducer(draft);
  const reproducer = inspection?.reproducers[choice];
  const lacked = reproducer ? lackedFiles(draft, reproducer) : [];
  const isLacking = lacked.length > 0 && lacked.join() !== waived;
  const mayBeReread = inspection?.alternatives && follow === undefined && lacked.length === 0;
  const posted = mayBeReread && asPosted(report, read, typed);
  const status = [
    isReading && "Reading…",
    !hasSubject && "It needs a reproducer, or the project's own test.",
    isLacking && `It needs ${lacked[0]}.`,
  ].find(Boolean);

  return (
    <form
      className="request-form"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(posted ? { ...posted, reproducer: choice + 1 } : draft);
      }}
    >
      <div className="stack">
        {!start && <ReportInput report={report} onChange={setReport} />}
        <Refused error={error} reword={inFormWords} />
        {!isEmpty(report) && isUnused && (
          <p className="muted">This is not used, because the job runs one of the project's own tests.</p>
        )}
        {inspection && source && (
          <Understood
            inspection={inspection}
            draft={draft}
            question={follow === undefined ? questionOfVersions(draft, typed) : undefined}
            choice={choice}
            onChoose={(next) => pick({ serial: source.report, choice: next })}
          >
            {lacked.length > 0 && (
              <LackedFiles
                {...editing}
                names={lacked}
                isWaived={!isLacking}
                onWaive={(is) => setWaived(is ? lacked.join() : "")}
              />
            )}
          </Understood>
        )}
        {hasFiles && <FileEditor {...editing} />}
      </div>
      <Panel title="What to test">
        <div className="ruled">
          <div className="stack padded">{purpose(editing)}</div>
          <div className="stack padded">
            <Axes {...editing} pinned={pinned} />
          </div>
          <WholeEnvironments {...editing} pinned={pinned} />
          <ProjectOptions {...editing} />
          <div className="stack padded">
            <Criterion {...editing} />
            <OptionField name="flags" {...editing} />
            {hasFiles && <EntryFields {...editing} />}
          </div>
          <MoreOptions {...editing} />
          <div className="stack tight padded">
            <Refused error={sending.error} reword={inFormWords} />
            <div className="row apart">
              <small role="status">{status}</small>
              <button type="submit" className="primary" disabled={status !== undefined || sending.isPending}>
                {action}
              </button>
            </div>
          </div>
        </div>
      </Panel>
    </form>
  );
}
