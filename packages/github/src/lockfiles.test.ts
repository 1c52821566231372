import { expect, it } from "vitest";
import { takeLockfiles } from "./lockfiles.ts";

const SCRIPT = "It fails with new.txt, but not old.txt:\n```python\nimport tiles\n```\n";

it("takes each lockfile from the code block that has its name", () => {
  const old = "<details><summary>old.txt</summary>\r\n\r\n```\r\ntiles==1\r\n```\r\n</details>";
  const { posts, attachments } = takeLockfiles(
    [old, `${SCRIPT}\`\`\`new.txt\ntiles==2\n\`\`\``],
    "old.txt,new.txt",
  );
  expect(attachments).toEqual({ "old.txt": btoa("tiles==1\n"), "new.txt": btoa("tiles==2\n") });
  expect(posts[1]).toBe(SCRIPT);
});

it("says how to give one that is not there", () => {
  expect(() => takeLockfiles([SCRIPT], "old.txt,new.txt")).toThrow("no code block named old.txt");
});
