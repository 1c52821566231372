import type { SanitizerTool } from "@cubisect/model";
import type { Step } from "../steps/step.ts";
import type { GpuTool } from "./gpu-tools.ts";

// Without the first, an error that the program handles would be a finding.
const OPTIONS = [
  "--report-api-errors=no",
  "--target-processes=all",
  "--launch-timeout=0",
  "--show-backtrace=device",
  "--print-limit=1024",
];

/** Older releases refuse both options. Without the first, newer ones print only base names. */
const WITH_NEWER_OPTIONS = `
knows() { "$0" --help | grep -q -e "$1 "; }
only=$1; shift
knows --strip-paths && set -- --strip-paths=no "$@"
[ -n "$only" ] && knows --kernel-name && set -- --kernel-name "kns=$only" "$@"
exec "$0" "$@"`;

/** The same run under compute-sanitizer, which checks the kernels whose mangled names hold `only`. */
export function underSanitizer(
  run: Step,
  { program, inputs }: GpuTool,
  tool: SanitizerTool,
  only = "",
): Step {
  return {
    ...run,
    command: ["sh", "-c", WITH_NEWER_OPTIONS, program, only, `--tool=${tool}`, ...OPTIONS, ...run.command],
    inputs: { ...run.inputs, ...inputs },
    withoutProbe: true,
  };
}
