import { expect, it } from "vitest";
import { corpusIn, gradeOf } from "../bench/posts/score.ts";

it.each(corpusIn("development").map((post) => [post.label, post]))(
  "a post is read as: %s",
  async (_, post) => {
    expect(await gradeOf(post)).toEqual({ grade: "right", faults: [] });
  },
);
