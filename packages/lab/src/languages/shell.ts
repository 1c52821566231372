import { required } from "@cubisect/model";
import { INSIDE, searchPaths } from "../layer.ts";
import { SKIP_CODE } from "../steps/failure.ts";
import { type Language, runStep } from "./language.ts";
import { readNativeErrors } from "./native/errors.ts";

/** A script as `git bisect run` takes it. */
export const shell: Language = {
  toolkit({ files, setup }) {
    const callsNvcc = [setup, ...Object.values(files)].some((text) => text?.match(/\bnvcc\b/));
    const names = Object.keys(files).join("\n");
    const buildsCuda = /\.cu$/im.test(names) && /(CMakeLists\.txt|meson\.build)$/m.test(names);
    return callsNvcc || buildsCuda ? "required" : "if-installed";
  },

  checkout: "writable",

  run({ files, binaryFiles, flags, selection, arch, entry: { scripts } }, layer) {
    const entry = required(scripts[0], "The script");
    // A script that does not look for its own folder expects to be started in it.
    const findsItsFiles = /CUBISECT_REPRODUCER|BASH_SOURCE|\$\{?0/.test(required(files[entry], "The script"));
    const isAlone = Object.keys({ ...files, ...binaryFiles }).length === 1;
    return runStep(
      layer,
      selection.commit || findsItsFiles || isAlone ? { files: {} } : { files, binaryFiles },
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
