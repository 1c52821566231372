import { expect, it } from "vitest";
import { takeNamedFiles } from "./named-files.ts";

const SCRIPT = "It fails with new.txt, but not old.txt:\n```python\nimport tiles\n```\n";

it("takes each lockfile from the code block that has its name", () => {
  const old = "<details><summary>old.txt</summary>\r\n\r\n```\r\ntiles==1\r\n```\r\n</details>";
  const { posts, attachments } = takeNamedFiles([old, `${SCRIPT}\`\`\`new.txt\ntiles==2\n\`\`\``], {
    lockfiles: "old.txt,new.txt",
  });
  expect(attachments).toEqual({ "old.txt": btoa("tiles==1\n"), "new.txt": btoa("tiles==2\n") });
  expect(posts[1]).toBe(SCRIPT);
});

it("says how to give one that is not there", () => {
  expect(() => takeNamedFiles([SCRIPT], { lockfiles: "old.txt,new.txt" })).toThrow(
    "no code block named old.txt",
  );
});

const DIFF = "--- a/limit\n+++ b/limit\n@@ -1,2 +1,2 @@\n \n-1\n+2\n";
const block = (text) => `\`\`\`diff\n${text}\`\`\`\n`;

it.each([
  ["under its name", ["", `fix.patch:\n\n${block(DIFF)}`]],
  ["in a list", ["", `1. Apply fix.patch\n${block(DIFF).replace(/^(?=.)/gm, "   ")}`]],
  ["after a log that names it", ["", `With fix.patch:\n${block("Aborted\n")}`, `fix.patch\n${block(DIFF)}`]],
  ["with no name in the asker's comment", [block(DIFF), `fix.patch\n${block(`${DIFF}+3\n`)}`]],
])("takes a patch %s", (_, posts) => {
  expect(takeNamedFiles(posts, { patch: ["fix.patch"] }).attachments).toEqual({ "fix.patch": btoa(DIFF) });
});

it.each([
  ["somebody else's diff that has no name", ["", block(DIFF)]],
  ["one of the asker's two diffs", [block(DIFF) + block(DIFF)]],
  ["a link", ["", "[fix.patch](https://example.com/fix.patch)"]],
])("does not take %s for a patch", (_, posts) => {
  expect(() => takeNamedFiles(posts, { patch: ["fix.patch"] })).toThrow("no code block named fix.patch");
});
