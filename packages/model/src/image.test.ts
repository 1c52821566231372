import { expect, it } from "vitest";
import { isImageListed, parseImage } from "./image.ts";
import { parseRequest } from "./request.ts";

it.each([
  ["ubuntu:22.04", "docker.io/library/ubuntu", { kind: "pin", value: "22.04" }],
  [
    "nvidia/cuda:12.1.0-base,12.2.0-base",
    "docker.io/nvidia/cuda",
    { values: ["12.1.0-base", "12.2.0-base"] },
  ],
  ["NVCR.io/nvidia/jax:24.04-py3..24.10-py3", "nvcr.io/nvidia/jax", { old: "24.04-py3", new: "24.10-py3" }],
  ["localhost:5000/team/app:1..", "localhost:5000/team/app", { kind: "span", old: "1" }],
  ["[::1]:5000/app:5000", "[::1]:5000/app", { value: "5000" }],
])("%s is read", (text, name, range) => {
  expect(parseImage(text)).toMatchObject({ name, range });
});

it.each([
  "ubuntu",
  "localhost:5000/app",
  "ubuntu:",
  "Ubuntu:1",
  "app:1,app:2",
  "https://nvcr.io/app:1",
  "nvcr.io/nvidia/../other:1",
  "user@nvcr.io/app:1",
  `app@sha256:${"a".repeat(64)}`,
])("%s is refused", (text) => {
  expect(() => parseImage(text)).toThrow(/not an image with tags/);
});

it.each([
  ["nvcr.io/nvidia/jax", "nvcr.io", true],
  ["nvcr.io/nvidia/jax", "nvcr.io/nvidia/", true],
  ["nvcr.io/nvidia/jax", "nvcr.io/nvidia/jax", true],
  ["127.0.0.1:5000/app", "127.0.0.1:5000", true],
  ["docker.io/nvidia/cuda", "nvidia", true],
  ["docker.io/library/ubuntu", "ubuntu", true],
  ["nvcr.io/nvidia-fan/jax", "nvcr.io/nvidia", false],
  ["nvcr.io.example.com/jax", "nvcr.io", false],
  ["127.0.0.1:50001/app", "127.0.0.1:5000", false],
  ["127.0.0.1:5000/app", "127.0.0.1", false],
  ["nvcr.io/nvidia/jax", "nvidia/jax", false],
  ["ubuntu", "/", false],
])("%s under the listed %s: %s", (name, entry, isAllowed) => {
  expect(isImageListed(parseImage(`${name}:1`), [entry])).toBe(isAllowed);
});

it.each([
  [{ image: "app:1..2", toolkit: "12.0..13.0" }, /one axis, but --image and --toolkit vary/],
  [{ image: "app:1,2", kind: "run" }, /--image names several/],
  [{ image: "app:1..2", package: ["julia:CUDA@5.7"] }, /cannot be installed over an image/],
])("%j makes no sense", (options, message) => {
  expect(() => parseRequest({ files: { "test.sh": "true" }, ...options })).toThrow(message);
});
