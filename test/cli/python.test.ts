import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { cli, folders, job, repository } from "./fixture/cli.ts";
import { modulesIn, wheel } from "./fixture/python.ts";

const folder = folders();
const index = folder();
const repo = repository(folder());
const wheels = [];
let culprit = "";

const blocks = (rounding) => `from .sizes import WARP

def name():
    return "${rounding ? "rounded blocks" : "blocks"}"


def count(items):
    return ${rounding ? "items // WARP" : "-(-items // WARP)"}
`;
const mwe = folder({ "mwe.py": "from tiles import blocks\nassert blocks.count(33) == 2\n" });

beforeAll(() => {
  const files = {
    "tiles/__init__.py": "",
    "tiles/sizes.py": "WARP = 32\n",
    "tiles/blocks.py": blocks(false),
  };
  const release = (version) => {
    const pyproject = `[project]\nname = "tiles"\nversion = "${version}"\n`;
    repo.commit(`Release ${version}`, { ...files, "pyproject.toml": pyproject }, `v${version}`);
    const metadata = [`Project-URL: Source, ${repo.folder}`];
    wheels.push(wheel(index, { name: "tiles", version, files, metadata }));
  };
  release("1.8");
  release("1.9");
  files["tiles/blocks.py"] = blocks(true);
  culprit = repo.commit("Round the blocks", files);
  release("1.10rc1");
  release("1.10");
  release("1.11");
});

it("follows a Python package from its releases to the commit and the hunk", async () => {
  const { verdict } = await job(["bisect", mwe, "--package", "pypi:tiles@1.8..1.11", "--registry", index]);
  expect(verdict.changes).toMatchObject([
    {
      from: "1.9",
      to: "1.10",
      commit: culprit,
      hunks: [{ file: "tiles/blocks.py", startLine: 8 }],
      revertCures: true,
    },
  ]);
  expect(verdict.failure.message).toContain("assert blocks.count(33) == 2");
});

it("leaves out what an index on a server has yanked, and pre-releases", async () => {
  const link = (file) => `<a href="/files/${file}" ${file.includes("1.9") ? "data-yanked" : ""}>${file}</a>`;
  const server = createServer(({ url }, response) => {
    if (url.startsWith("/files/")) return response.end(readFileSync(join(index, basename(url))));
    response
      .writeHead(url === "/tiles/" ? 200 : 404, { "content-type": "text/html" })
      .end(wheels.map(link).join(""));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const registry = ["--registry", `http://127.0.0.1:${server.address().port}`];
  const { verdict } = await job(["sweep", mwe, "--package", "pypi:Tiles@..1.10", ...registry]);
  const unknown = await cli(["run", mwe, "--package", "pypi:tilez", ...registry]);
  server.close();
  expect(verdict.matrix.cells).toMatchObject([
    { at: ["1.8"], outcome: "pass" },
    { at: ["1.10"], outcome: "fail" },
  ]);
  expect(unknown).toMatchObject({ status: 2, stderr: expect.stringContaining("no package pypi:tilez") });
});

it("honours a requirements.txt, and blames a dependency that is the cause", async () => {
  const own = folder();
  const put = modulesIn(own);
  for (const version of ["1", "2"]) {
    put("scale", version, `FACTOR = ${version}`);
    put("fonts", version, "");
    put("limits", version, `WIDTH = ${version}0`);
    const needs = ["scale", "fonts"].map((name) => `${name}==${version}`);
    put("plot", version, "import scale\nWIDTH = 10 * scale.FACTOR", ...needs);
  }
  const project = folder({
    "main.py": "import limits, plot\nassert plot.WIDTH == limits.WIDTH\n",
    "requirements.txt": "\uFEFFlimits==1  # the old limit\r\nplot==1\r\n",
  });
  const { verdict } = await job(["bisect", project, "--package", "pypi:plot@1..2", "--registry", own]);
  expect(verdict.changes[0].dependencies).toEqual([
    { name: "pypi:fonts", from: "1", to: "2", cause: false },
    { name: "pypi:scale", from: "1", to: "2", cause: true },
  ]);
  expect(verdict.summary).toContain("the move to scale 2");
});

it("builds a checkout with its own backend", async () => {
  const built = repository(folder());
  const files = (value) => ({
    "pyproject.toml": `[project]\nname = "made"\nversion = "1"\n[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n`,
    "src/made/__init__.py": `VALUE = ${value}\n`,
  });
  built.commit("Start", files(1), "old");
  const second = built.commit("Raise the value", files(2));
  const script = folder({
    "mwe.py":
      "import importlib.metadata, made\nassert importlib.metadata.version('made') == str(made.VALUE)\n",
  });
  const range = ["--repo", built.folder, "--commits", "old..main", "--registry", index, "--no-drill"];
  expect((await job(["bisect", script, ...range])).verdict.changes).toMatchObject([{ commit: second }]);
});

it("goes from two saved environments to the package, its release and the commit", async () => {
  const put = modulesIn(index);
  for (const version of ["1", "2"]) {
    put("fonts", version, "", `glyphs==${version}`);
    put("glyphs", version);
  }
  const freeze = (tiles, fonts) =>
    `-e /home/me/app\r\nfonts==${fonts}\r\nglyphs==${fonts}\r\nprivate-tool==3\r\nTiles==${tiles}\r\n`;
  const saved = folder({
    "old.txt": Buffer.from(`\uFEFF${freeze("1.8", 1)}`, "utf16le"),
    "new.txt": freeze("1.11", 2),
  });
  const lockfiles = `${saved}/old.txt,${saved}/new.txt`;
  const { verdict } = await job([
    "bisect",
    mwe,
    "--lockfiles",
    lockfiles,
    "--registry",
    index,
    "--drill-trials=1",
  ]);
  expect(verdict.changes).toMatchObject([{ from: "1.9", to: "1.10", commit: culprit }]);
  expect(verdict.changes[0].dependencies).toEqual([
    { name: "pypi:tiles", from: "1.8", to: "1.11", cause: true },
    { name: "pypi:fonts", from: "1", to: "2", cause: false },
    { name: "pypi:glyphs", from: "1", to: "2", cause: false },
  ]);
  expect(verdict.notes.join()).toContain("pypi:private-tool");
});

it("finds by trials that a post is about a wrong result", async () => {
  const code = "from tiles import blocks\nprint(blocks.count(33))";
  const post = folder({ "post.md": `It fails for me. I have tried 1.8 and 1.11.\n\n${code}\n` });
  const { verdict } = await job(["bisect", join(post, "post.md"), "--registry", index, "--no-drill"]);
  expect(verdict).toMatchObject({
    changes: [{ from: "1.9", to: "1.10" }],
    reading: { package: ["pypi:tiles@1.8..1.11"], outputChanges: true },
  });
  expect(verdict.notes[0]).toContain("where failing means that its output changes. The first reading");
});
