import { type JobLab, openWorkshop, settingsFrom } from "@cubisect/lab";
import type { Job, Plan } from "@cubisect/model";
import { planFor } from "../stored/format.ts";
import { findJob } from "../stored/stored-job.ts";

/** Opens a lab on this machine that means by each candidate what the job meant. */
export async function withLabOf<T>(
  { id, request, verdict }: Job,
  server: string | undefined,
  work: (lab: JobLab, plan: () => Promise<Plan>) => Promise<T>,
): Promise<T> {
  const settings = settingsFrom(process.env);
  const stored = server ? undefined : findJob(settings.home, id).plans();
  const workshop = await openWorkshop(settings);
  // A service's job may be a stranger's, and must not write to the compiler caches of the user's own jobs.
  const lab = workshop.lab(request, server && `${server} ${id}`);
  try {
    if (stored?.workTree) await lab.workTree(stored.workTree);
    return await work(lab, async () => (stored && planFor(stored, verdict?.reading)) ?? lab.plan());
  } finally {
    await lab.close();
    await workshop.close();
  }
}
