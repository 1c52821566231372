import { type Candidate, InputError, MachineError, type Range, tagsIn } from "@cubisect/model";
import type { Lookups } from "../../cache/lookups.ts";
import { ImageRepository } from "./crane.ts";
import { requireTag, tagsInList, tagsInSpan } from "./tags.ts";

/** The tags that `--image` names. */
export async function pickTags(name: string, range: Range, lookups: Lookups): Promise<Candidate[]> {
  const repository = new ImageRepository(name, lookups);
  try {
    if (range.kind !== "span") return await listedTags(repository, tagsIn(range));
    return tagsInSpan(name, await repository.tags(), range).map((id) => ({ id }));
  } catch (error) {
    if (error instanceof MachineError)
      throw new InputError(`${error.message} Check the name and the network.`);
    throw error;
  }
}

/** Some registries serve an image, but not the list of its tags. */
async function listedTags(repository: ImageRepository, listed: string[]): Promise<Candidate[]> {
  const found = await Promise.all(listed.map((tag) => repository.lookUp(tag)));
  const absent = listed.find((_, at) => found[at]?.kind === "absent");
  if (absent) {
    const others = (await repository.tags()).filter((tag) => tag !== absent);
    requireTag(repository.name, others, absent);
  }
  return tagsInList(listed.length > 1 ? await repository.tags().catch(() => []) : [], listed);
}
