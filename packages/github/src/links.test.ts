import { expect, it } from "vitest";
import { isOnGitHub, linksIn } from "./links.ts";

const SITE = new URL("https://github.com/acme/kernels");
const ID = "0123456789abcdef0123456789abcdef";

it.each([
  ["https://github.com/user-attachments/files/1/a.zip", true],
  ["https://objects.githubusercontent.com/1", true],
  ["http://github.com/a", false],
  ["https://github.com:8443/a", false],
  ["https://github.com.example.org/a", false],
  ["https://github.com@example.org/a", false],
  ["https://notgithub.com/a", false],
])("%s is on GitHub: %s", (address, expected) => {
  expect(isOnGitHub(new URL(address), SITE)).toBe(expected);
});

it("finds attachments and gists, and no other link", () => {
  const post = `[a.zip](https://github.com/user-attachments/files/1/a.zip), https://github.com/acme/kernels/files/2/run.log.
https://gist.github.com/someone/${ID}#file-a-py https://github.com/acme/kernels/commit/${ID}
https://github.com/user-attachments/files/3/plot.png https://example.org/user-attachments/files/4/b.zip`;
  expect(linksIn([post, post], SITE)).toMatchObject([{ name: "a.zip" }, { name: "run.log" }, { id: ID }]);
});
