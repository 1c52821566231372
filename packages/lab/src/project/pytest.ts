import type { Language } from "../languages/language.ts";
import { INSIDE } from "../layer.ts";
import { lacksTest } from "./builder.ts";
import { nearestNames } from "./nearest.ts";

const LISTED = "cubisect: the tests that are here";
const NOT_FOUND = /^ERROR: (file or directory )?not found: /m;

/**
 * pytest imports a package from the top of the checkout or from `src`, so what its build made is put there, as an
 * editable install would. Exit code 4 may mean that the test is not there, and then the others are listed.
 */
const IN_CHECKOUT = `
IFS=: read -ra folders <<<"$PYTHONPATH"
for folder in "\${folders[@]}"; do
  [[ $folder/ == "$PWD"/* ]] && continue
  for made in "$folder"/*/__init__.py; do
    package=\${made%/*}
    for top in . src; do [ ! -f "$top/\${package##*/}/__init__.py" ] || cp -Rn "$package" $top 2>/dev/null; done
  done
done
"$@"; code=$?
[ $code = 4 ] || exit $code
echo ${JSON.stringify(LISTED)}
if [ -e "$0" ]; then PYTHONPATH=$PYTHONPATH:$CUBISECT_PYTEST python3 -m pytest --collect-only -q -o addopts= "$0" | grep ::
else git ls-files '*test*.py'; fi
exit 4`;

/** Python, running one of the checkout's own tests. */
export function pytestLanguage(python: Language, test: string): Language {
  const file = test.replace(/::.*/s, "");
  const isMissing = (output: string) => NOT_FOUND.test(output) && !output.includes("ERROR collecting");
  return {
    ...python,
    run(spec, layer) {
      const step = python.run(spec, layer);
      return { ...step, command: ["bash", "-c", IN_CHECKOUT, file, ...step.command], cwd: INSIDE.checkout };
    },
    obstacle: (ending, output) => (isMissing(output) ? lacksTest(test) : python.obstacle?.(ending, output)),
    nearestTests(output) {
      if (!isMissing(output)) return undefined;
      const names = output.slice(output.indexOf(LISTED) + LISTED.length).match(/^.*\.py(::.*)?$/gm) ?? [];
      return nearestNames(names.some((name) => name.includes("::")) ? test : file, names);
    },
  };
}
