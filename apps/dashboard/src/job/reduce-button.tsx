import type { ServiceJob } from "@cubisect/model";
import { requestForSides } from "@cubisect/report";
import { Shrink } from "lucide-react";
import { useLocation } from "wouter";
import { useWrite } from "../service/write.ts";
import { Refused } from "../ui/states.tsx";

/** Starts a reduction between the two sides of a bisection's first change. */
export function ReduceButton({ job: { kind, request, verdict } }: { job: ServiceJob }) {
  const [, navigate] = useLocation();
  const { write, isPending, error } = useWrite(async (response) => {
    const started: ServiceJob = await response.json();
    navigate(`/jobs/${started.id}`);
  });
  const [change] = verdict?.changes ?? [];
  const hasReproducer = Object.keys(request.files).length > 0 && !request.test;
  const body = kind === "bisect" && hasReproducer && change && requestForSides("reduce", request, change);
  if (!body) return null;
  return (
    <>
      <button
        type="button"
        disabled={isPending}
        onClick={() => write("/jobs", { body, headers: { "cubisect-client": "dashboard" } })}
      >
        <Shrink /> Reduce
      </button>
      <Refused error={error} />
    </>
  );
}
