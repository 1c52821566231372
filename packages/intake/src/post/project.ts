// How much of a post is used by a job that has the project's own build or test.
import { type Inspection, isNamedIn, needsNoReproducer, type Reproducer } from "@cubisect/model";

type Options = Record<string, unknown>;

/**
 * A post's flags, versions and symptom describe its own program. Where that program is not run, they would change
 * what the project's test means, so they are all left out with it.
 */
export function forProject(post: Inspection, given: Options): Inspection {
  if (!needsNoReproducer(given)) return post;
  const reproducers = usable(post.reproducers, given);
  if (reproducers.length === 0) {
    const hasContent = post.reproducers.length > 0 || Object.keys(post.options).length > 0;
    const notes = hasContent ? [`The post's code, flags and versions were not used. ${whyNot(given)}`] : [];
    return { reproducers, options: {}, missing: [], notes };
  }
  if (!given.run) return post;
  // The user's commands say how to build the program, and how to judge it.
  const { toolkit, package: packages, arch } = post.options;
  return {
    ...post,
    reproducers: reproducers.map((reproducer) => ({ ...reproducer, flags: "", otherFlags: undefined })),
    options: { ...(toolkit && { toolkit }), ...(packages && { package: packages }), ...(arch && { arch }) },
    alternatives: undefined,
    notes: reproducers.length === post.reproducers.length ? post.notes : [],
  };
}

function usable(
  reproducers: Reproducer[],
  { build, run, test, buildOnly, reproducer }: Options,
): Reproducer[] {
  if (test) return [];
  const commands = [build, run].join(" ");
  if (reproducer !== undefined || commands.includes("CUBISECT_REPRODUCER") || !(run || buildOnly))
    return reproducers;
  return reproducers.filter(({ files }) => Object.keys(files).some((name) => isNamedIn(commands, name)));
}

function whyNot({ run, test }: Options): string {
  if (test) return "--test runs one of the project's own tests.";
  return run ? "--run names none of its files." : "Only --build is judged.";
}
