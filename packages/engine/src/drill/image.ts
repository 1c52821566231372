import { type DrillContext, type DrillResults, note } from "./context.ts";
import { movedDependencies } from "./dependencies.ts";

/** Images differ in many of their system's packages, which would crowd the likelier causes out of a short list. */
const SYSTEM_PACKAGE = /^(deb|apk):/;

export function isBetweenImages({ change: { sides } }: DrillContext): boolean {
  return sides.from.image !== sides.to.image;
}

/** Lists the packages that differ between two images. It costs no trial. */
export async function* compareImages(context: DrillContext): DrillResults {
  const { investigation, change } = context;
  const rank = ({ name }: { name: string }) => Number(SYSTEM_PACKAGE.test(name));
  const dependencies = movedDependencies(context, "image").sort((a, b) => rank(a) - rank(b));
  if (dependencies.length > 0) yield { kind: "dependencies", dependencies };
  else
    yield note(
      `No package that dpkg, apk, pip or conda lists differs between ${change.from} and ${change.to}.`,
    );

  // Each worker looks a tag up for itself, and so does a job that is resumed.
  for (const tag of [change.from, change.to]) {
    const seen = investigation.trials
      .filter(({ order }) => order.selection.image === tag)
      .flatMap(({ observation }) => observation.environment?.versions.image ?? []);
    if (new Set(seen).size > 1)
      yield note(`The tag ${tag} moved to another image during the job. Run the job again.`);
  }
}
