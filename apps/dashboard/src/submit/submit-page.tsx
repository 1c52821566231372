import type { JobKind, ServiceJob } from "@cubisect/model";
import { asAnswered } from "@cubisect/model";
import { useLocation, useSearchParams } from "wouter";
import { useJob } from "../job/live-job.ts";
import { useWrite } from "../service/write.ts";
import { Choice } from "../ui/field.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { bodyOf, type Draft, draftOf, type Editing } from "./draft.ts";
import { useIdempotencyKey } from "./idempotency.ts";
import { RequestForm } from "./request-form.tsx";

const KINDS: Record<JobKind, string> = {
  bisect: "Finds where the behaviour changes, along one range.",
  sweep: "Tests or times every candidate. Several ranges make a matrix.",
  compare: "Times two candidates in turns, on every benchmark that the program reports.",
  reduce: "Shrinks the reproducer for as long as it tells two candidates apart.",
  run: "Tests one environment, and diagnoses a fault.",
};

export default function SubmitPage() {
  const [params] = useSearchParams();
  const from = params.get("from");
  return <Page title={from ? "Run again" : "New job"}>{from ? <Again id={from} /> : <JobForm />}</Page>;
}

function Again({ id }: { id: string }) {
  return <Loaded query={useJob(id)}>{(job) => <JobForm start={draftOf(asAnswered(job).request)} />}</Loaded>;
}

function JobForm({ start }: { start?: Draft }) {
  const [, navigate] = useLocation();
  const keyFor = useIdempotencyKey();
  const submit = useWrite(async (response) => {
    const job: ServiceJob = await response.json();
    navigate(`/jobs/${job.id}`);
  });
  return (
    <RequestForm
      start={start}
      purpose={Kind}
      action="Start"
      sending={submit}
      onSubmit={(draft) => {
        const body = bodyOf(draft);
        submit.write("/jobs", {
          body,
          headers: { "cubisect-client": "dashboard", "idempotency-key": keyFor(body) },
        });
      }}
    />
  );
}

function Kind({ draft: { kind = "bisect" }, edit }: Editing) {
  return (
    <div className="field">
      <Choice<JobKind>
        label="Kind of job"
        options={[
          ["bisect", "Bisect"],
          ["sweep", "Sweep"],
          ["compare", "Compare"],
          ["reduce", "Reduce"],
          ["run", "Run once"],
        ]}
        value={kind}
        onChange={(kind) => edit({ kind })}
      />
      <small>{KINDS[kind]}</small>
    </div>
  );
}
