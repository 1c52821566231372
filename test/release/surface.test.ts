import { expect, it } from "vitest";
import { buildProgram } from "../../apps/cli/src/program.ts";
import { released } from "./fixture/released.ts";
import { commandsOf, exportsOf } from "./fixture/surface.ts";

const commands = commandsOf(buildProgram());

it.each(Object.entries(released("commands.json")))("`%s` takes all that it took", (name, old) => {
  expect(commands).toHaveProperty([name]);
  const now = commands[name];
  expect(now.arguments.length).toBeGreaterThanOrEqual(old.arguments.length);
  for (const [position, need] of now.arguments.entries()) {
    if (need === "required") expect(old.arguments[position], `argument ${position + 1}`).toBe("required");
  }
  for (const [flag, { choices, mandatory: _, ...rest }] of Object.entries(old.flags)) {
    expect(now.flags[flag], flag).toMatchObject({ default: undefined, ...rest });
    const offered = now.flags[flag].choices;
    if (offered) expect(offered, flag).toEqual(expect.arrayContaining(choices ?? ["any value"]));
  }
  const newlyMandatory = Object.keys(now.flags).filter(
    (flag) => now.flags[flag].mandatory && !old.flags[flag]?.mandatory,
  );
  expect(newlyMandatory).toEqual([]);
});

it("every package exports the values that it exported", async () => {
  expect(await exportsOf(".")).toMatchObject(released("exports.json"));
});
