import type { Job } from "@cubisect/model";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { fetchJson } from "../service/request.ts";
import { Panel } from "../ui/page.tsx";
import { Refused } from "../ui/states.tsx";

type Saver = typeof import("./save-files.ts");

/** The files that the job's command needs, and a folder for someone who does not have cubisect. */
export function Downloads({ job }: { job: Job }) {
  const { id, request, verdict } = job;
  const { mutate, isPending, error } = useMutation({
    mutationFn: async (save: (saver: Saver) => unknown) => save(await import("./save-files.ts")),
  });
  const { files, binaryFiles, attachments } = request;
  const hasFiles = Object.keys({ ...files, ...binaryFiles, ...attachments }).length > 0;
  if (!hasFiles && !verdict) return null;
  const offer = (label: string, purpose: string, save: (saver: Saver) => unknown) => (
    <div className="field">
      <button type="button" disabled={isPending} onClick={() => mutate(save)}>
        <Download /> {label}
      </button>
      <small>{purpose}</small>
    </div>
  );
  return (
    <Panel title="Downloads">
      <div className="stack padded">
        {hasFiles &&
          offer("Download the files", "Run the copied command where you put them.", ({ saveInput }) =>
            saveInput(job),
          )}
        {verdict &&
          offer(
            "Download the export",
            "For a bug report: the reproducer, the verdict, and scripts that rerun each side without cubisect.",
            // The page has the job without its trials' output.
            async ({ saveExport }) => saveExport(await fetchJson<Job>(`/jobs/${id}`)),
          )}
        <Refused error={error} />
      </div>
    </Panel>
  );
}
