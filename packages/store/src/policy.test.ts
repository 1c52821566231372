import { expect, it } from "vitest";
import { isListed } from "./policy.ts";

const LISTED = [
  "https://github.com/NVIDIA/",
  "https://git.example/team/lib.git",
  "git@git.example:team",
  "/srv/git",
];

it.each([
  "https://github.com/NVIDIA/cccl",
  "https://GitHub.com/nvidia/cccl.git/",
  "https://git.example/team/lib",
  "git@git.example:team/lib.git",
  "/srv/git/my lib",
  "file:///srv/git/lib",
])("%s is listed", (place) => expect(isListed(place, LISTED)).toBe(true));

it.each([
  "https://github.com/NVIDIA-fans/cccl",
  "https://github.com/NVIDIA/../other/repo",
  "https://github.com/NVIDIA/%2e%2e/other/repo",
  "https://github.com.example/NVIDIA/cccl",
  "https://github.com@git.example/NVIDIA/cccl",
  "http://github.com/NVIDIA/cccl",
  "https://git.example/team/library",
  "git@git.example:team/../other",
  "/srv/git/../secret",
  "/srv/gitea",
  "file:///srv/git/%2e%2e/secret",
  "srv/git/lib",
])("%s is not", (place) => expect(isListed(place, LISTED)).toBe(false));

it("an empty list allows nothing", () => expect(isListed("/srv/git", [])).toBe(false));
