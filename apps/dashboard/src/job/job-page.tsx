import { asAnswered, hasEnded, languageOfFile, required, titleOf } from "@cubisect/model";
import { markdownOf, portableInput } from "@cubisect/report";
import { matrixOf, presentVerdict } from "@cubisect/wording";
import { Ban, Copy, RotateCw, SquareTerminal } from "lucide-react";
import { Link } from "wouter";
import { Project } from "../code/project.tsx";
import { Reproducer } from "../code/reproducer.tsx";
import { useWrite } from "../service/write.ts";
import { CopyButton } from "../ui/copy-button.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded, Refused } from "../ui/states.tsx";
import { About, Related } from "./about.tsx";
import { Answer } from "./answer.tsx";
import { Comparisons } from "./comparisons.tsx";
import { DiagnosisPanel } from "./diagnosis.tsx";
import { Differences } from "./differences.tsx";
import { Diffs } from "./diffs.tsx";
import { Downloads } from "./downloads.tsx";
import { HeatMap } from "./heat-map.tsx";
import { Kernels } from "./kernels.tsx";
import { type LiveJob, useLiveJob } from "./live-job.ts";
import { MachineCode } from "./machine-code.tsx";
import { ReduceButton } from "./reduce-button.tsx";
import { ResumeButton } from "./resume-button.tsx";
import { Samples } from "./samples.tsx";
import { Searches } from "./searches.tsx";
import { Trials } from "./trials.tsx";
import "./job.css";

export default function JobPage({ id }: { id: string }) {
  return <Loaded {...useLiveJob(id)}>{(job) => <JobView job={asAnswered(job)} />}</Loaded>;
}

function JobView({ job }: { job: LiveJob }) {
  const { id, request, verdict } = job;
  const failing = verdict?.failure && job.trials.find(({ outcome }) => outcome === "fail");
  const presented = verdict && presentVerdict(verdict, request);
  const matrix = matrixOf(job);
  // A reduction is given its two sides, so it has no search or environments to explain.
  const isReduction = job.kind === "reduce";
  const cancel = useWrite();
  const actions = (
    <>
      {!hasEnded(job.state) && (
        <button type="button" disabled={cancel.isPending} onClick={() => cancel.write(`/jobs/${id}/cancel`)}>
          <Ban /> Cancel
        </button>
      )}
      <ResumeButton job={job} />
      <ReduceButton job={job} />
      <Link className="button" href={`/submit?from=${id}`}>
        <RotateCw /> Run again…
      </Link>
      <CopyButton label="Copy command" icon={SquareTerminal} text={() => portableInput(request).command} />
      <CopyButton
        label="Copy Markdown"
        icon={Copy}
        text={() => markdownOf(job, { url: `${origin}/jobs/${id}` })}
      />
    </>
  );
  return (
    <Page title={titleOf(whatRuns(job))} actions={actions}>
      <Refused error={cancel.error} />
      <Answer job={job} verdict={presented} />
      <div className="with-aside">
        <div className="stack">
          {verdict?.reduced && <Reproducer title="Reduced reproducer" {...verdict.reduced} />}
          {matrix && <HeatMap matrix={matrix} request={request} />}
          {presented && <Comparisons rows={presented.comparisons} />}
          {request.metric && !isReduction && <Samples job={job} metric={request.metric} />}
          {!isReduction && <Searches job={job} />}
          {presented && <Diffs changes={presented.changes} />}
          {verdict?.diagnosis && <DiagnosisPanel diagnosis={verdict.diagnosis} files={request.files} />}
          <Kernels changes={verdict?.changes ?? []} />
          {presented && <MachineCode changes={presented.changes} />}
          {!isReduction && <Differences job={job} />}
          <Trials job={job} />
          <Project request={request} />
          <Reproducer
            title={isReduction ? "Original reproducer" : undefined}
            files={request.files}
            binaryFiles={request.binaryFiles}
            error={failing?.observation.errors[0]}
          />
        </div>
        <div className="stack">
          <About job={job} />
          <Downloads job={job} />
          <Related job={job} />
        </div>
      </div>
    </Page>
  );
}

function whatRuns({ request: { files, test, run, build } }: LiveJob): string {
  const names = Object.keys(files);
  const file = names.find((name) => languageOfFile(name, files[name])) ?? names[0];
  return required(test ?? run ?? file ?? build, "What the job runs");
}
