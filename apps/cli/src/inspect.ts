import { inspectPath, inspectWith } from "@cubisect/intake";
import { inspectionText, paintFor } from "@cubisect/report";
import { hasColour } from "./colour.ts";
import { withClientFiles } from "./job/client-files.ts";

export async function inspect(
  repro: string | undefined,
  given: Record<string, unknown>,
  { json }: { json?: boolean },
): Promise<void> {
  const read = await inspectPath(repro, given);
  const inspection = inspectWith(read, await withClientFiles(given, read));
  console.log(
    json
      ? JSON.stringify(inspection, null, 2)
      : inspectionText(inspection, paintFor(hasColour(process.stdout))),
  );
}
