import { INSIDE, searchPaths } from "../layer.ts";
import { SKIP_CODE } from "../steps/failure.ts";
import { entryOf } from "./entry.ts";
import { type Language, runStep } from "./language.ts";
import { readNativeErrors } from "./native/errors.ts";

/** A script as `git bisect run` takes it. */
export const shell: Language = {
  toolkit: ({ files, setup }) =>
    [setup, ...Object.values(files)].some((text) => text?.match(/\bnvcc\b/)) ? "required" : "if-installed",

  checkout: "writable",

  run({ files, flags, selection, arch }, layer) {
    const entry = entryOf(files, "shell");
    return runStep(
      layer,
      { files: {} },
      {
        command: [
          ...(files[entry]?.startsWith("#!") ? [] : ["bash"]),
          `${INSIDE.reproducer}/${entry}`,
          ...flags,
        ],
        cwd: selection.commit ? INSIDE.checkout : INSIDE.work,
        env: { ...searchPaths(layer), CUBISECT_REPRODUCER: INSIDE.reproducer, CUBISECT_ARCH: arch },
      },
    );
  },

  readErrors: readNativeErrors,

  obstacle: (ending) =>
    ending.kind === "exited" && ending.code === SKIP_CODE
      ? `The script exited with ${SKIP_CODE}, which means untestable.`
      : undefined,
};
