import { investigate } from "@cubisect/engine";
import { BUILT_IN, buildOf, INSIDE, openWorkshop, runStep, settingsFrom, stepIn } from "@cubisect/lab";
import { ECOSYSTEMS, EXTENSIONS, parseRequest } from "@cubisect/model";
import { expect, it } from "vitest";
import { folders, HOME } from "./cli/fixture/cli.ts";

const folder = folders();

/** Each release of a constant is a file with its value. */
const RELEASES = { 1: 12, 2: 12, 3: 12, 4: 16, 5: 16 };
const constants = {
  releases: async () => Object.keys(RELEASES).map((version) => ({ version })),
  compare: (a, b) => Number(a) - Number(b),
  async install({ packages }, below, executor) {
    const [name, version] = Object.entries(packages)[0] ?? [];
    if (!name) return undefined;
    const output = "/cubisect/constants";
    const command = ["sh", "-c", `echo ${name}=${RELEASES[version]} > ${output}/values`];
    const step = stepIn(below, { kind: "fetch", exact: true, command, output });
    const { input } = await executor.make({ title: `${name} ${version}`, step, read: () => null });
    return { inputs: { [output]: input }, versions: { [`constants:${name}`]: version } };
  },
};

/** Each line of a program is a claim about the constants. Its build turns the claims into a script. */
const COMPILER = `cat /cubisect/constants/values; sed 's/.*/[ $((&)) = 1 ] || { echo "untrue: &"; exit 1; }/' "$0"`;
const claims = {
  build: ({ files }, layer) => ({
    step: stepIn(layer, {
      kind: "build",
      command: ["sh", "-c", `{ ${COMPILER}; } > ${INSIDE.build}/program`, Object.keys(files)[0]],
      cwd: INSIDE.reproducer,
      output: INSIDE.build,
    }),
    read: buildOf,
  }),
  run: (_, layer) => runStep(layer, { files: {} }, { command: ["sh", `${INSIDE.build}/program`] }),
  readErrors: (output) =>
    (output.match(/^untrue: .*/gm) ?? []).map((message) => ({ kind: "assertion", message })),
};

it("bisects with a source and a language that are added from outside", async () => {
  ECOSYSTEMS.push("constants");
  EXTENSIONS.push(["claims", ["claims"]]);
  const workshop = await openWorkshop(settingsFrom({ CUBISECT_HOME: HOME }), {
    sources: { ...BUILT_IN.sources, constants: { source: constants, after: "toolkit" } },
    languages: { ...BUILT_IN.languages, claims },
  });
  const files = { "size.claims": "size > 0\nsize == 12\n", "note.txt": folder() };
  const request = parseRequest({ files, package: "constants:size@1..5" });
  const bisect = async () => {
    const lab = workshop.lab(request);
    return investigate(request, lab).finally(() => lab.close());
  };

  const [first, again] = [await bisect(), await bisect()];
  expect(first.verdict).toMatchObject({
    kind: "regression",
    changes: [{ from: "3", to: "4" }],
    failure: { kind: "assertion", message: "untrue: size == 12" },
  });
  const sides = again.trials.filter(({ candidate }) => ["3", "4"].includes(candidate));
  expect(new Set(sides.flatMap(({ observation }) => Object.keys(observation.seconds)))).toEqual(
    new Set(["run"]),
  );
  expect(await workshop.versions("constants:size")).toEqual(["1", "2", "3", "4", "5"]);
  await workshop.close();
});
