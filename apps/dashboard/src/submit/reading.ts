import type { Inspection } from "@cubisect/model";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { fetchJson } from "../service/request.ts";
import { useSettled } from "../ui/settled.ts";
import { formOf, isEmpty, type Report } from "./report.ts";

/** What the service reads in a report, once the typing pauses. Until then it is what was read before. */
export function useReading(report: Report) {
  const settled = useSettled(report, 400);
  const query = useQuery({
    queryKey: ["inspect", settled.revision],
    queryFn: async ({ signal }) => ({
      serial: settled.serial,
      inspection: await fetchJson<Inspection>("/inspect", { body: formOf(settled), signal }),
    }),
    enabled: !isEmpty(settled),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  if (isEmpty(report)) return { isReading: false, error: null };
  return {
    ...query.data,
    isReading: report !== settled || query.isFetching,
    error: query.error ?? query.failureReason,
  };
}
