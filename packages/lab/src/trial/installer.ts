import { type Gpu, parseImage, parsePackage, required, usesBuildTrees } from "@cubisect/model";
import type { Lookups } from "../cache/lookups.ts";
import type { Language } from "../languages/language.ts";
import { INSIDE, type Layer, stack } from "../layer.ts";
import { withLocked } from "../lockfiles/wanted.ts";
import { checkoutLayer } from "../sources/checkout.ts";
import { imageLayer } from "../sources/image/image.ts";
import { packagesOverImage } from "../sources/image/over-image.ts";
import { interpreterLayer } from "../sources/interpreter.ts";
import { isInUse, type RegisteredSource, type Wanted } from "../sources/source.ts";
import { isToolkitFolder } from "../sources/toolkit/installed.ts";
import { completeToolkit } from "../sources/toolkit/layer.ts";
import type { TrialSpec } from "../spec.ts";
import type { Host } from "../steps/host.ts";
import type { Executor, Step } from "../steps/step.ts";
import { findGpuTool, type GpuTool, type GpuToolName } from "./gpu-tools.ts";

const BUILD_TOOL = /(?<![\w/.+-])(g\+\+|gcc|clang\+\+|clang|gfortran|cmake|ninja)(?![\w.+-])/g;

const condaPackageOf = (program: string) => (program === "clang++" ? "clangxx" : program);

/** Puts together the environments of one job. */
export class Installer {
  constructor(
    private readonly language: Language,
    private readonly sources: Record<string, RegisteredSource>,
    private readonly host: Pick<Host, "which" | "hidden">,
    private readonly lookups: Lookups,
  ) {}

  get home(): string {
    return this.lookups.home;
  }

  /** Installs all that a trial's selection names. Each layer may use those before it. */
  async install(spec: TrialSpec, executor: Executor): Promise<Layer> {
    const { language, lookups } = this;
    const { commit } = spec;
    let layer = stack(await this.#system(spec, executor), {
      inputs: { [INSIDE.reproducer]: { kind: "files", files: spec.files, binaryFiles: spec.binaryFiles } },
    });
    const addPackages = async (after: RegisteredSource["after"]) => {
      for (const [ecosystem, registered] of Object.entries(this.sources)) {
        if (registered.after !== after) continue;
        const wanted = this.#wantedOf(ecosystem, spec);
        layer = stack(await registered.source.install(wanted, layer, executor, lookups), layer);
      }
    };

    layer = stack(await this.#toolkit(spec, executor), layer);
    await addPackages("toolkit");
    if (commit) {
      // A project that is built in a tree is set up there too.
      const setup = usesBuildTrees(spec) ? undefined : spec.setup;
      const wanted = { ...spec, commit, setup, kind: language.checkout };
      layer = stack(await checkoutLayer(wanted, layer, executor), layer);
    }
    if (spec.image) {
      const wanted = { pypi: this.#wantedOf("pypi", spec), julia: this.#wantedOf("julia", spec) };
      layer = stack(await packagesOverImage(wanted, layer, executor, lookups), layer);
    } else await addPackages("checkout");
    return stack(layer, await language.testRunner?.(spec, layer, executor, lookups));
  }

  gpuTool(tool: GpuToolName, step: Step, gpu: Gpu, executor: Executor): Promise<GpuTool> {
    return findGpuTool(tool, { step, gpu, onPath: this.host.which(tool) }, executor, this.lookups.home);
  }

  /** The compilers and interpreters at the bottom: an image's, or else this machine's. */
  async #system(spec: TrialSpec, executor: Executor): Promise<Partial<Layer>> {
    if (spec.image) {
      const { name } = parseImage(spec.image);
      const tag = required(spec.selection.image, "The image's tag");
      const linksCuda = !spec.selection.toolkit && this.language.usesHeaders && this.language.toolkit?.(spec);
      return imageLayer({ name, tag, linksCuda: Boolean(linksCuda) }, executor, this.lookups);
    }
    const interpreters = stack(...(await this.#interpreters(spec)));
    return stack(interpreters, ...(await this.#needs(spec, interpreters)), {
      needs: this.language
        .tools?.(spec)
        .filter((program) => !this.host.which(program))
        .map(condaPackageOf),
      notes: await this.#hiddenTools(spec),
    });
  }

  /** The user's shell may find a build tool that the sandbox does not, as after `module load`. */
  #hiddenTools({ files, setup, build, run, compiler, selection }: TrialSpec): Promise<string[]> {
    return this.lookups.once("hidden tools", async () => {
      const text = [setup, build, run, compiler, ...Object.values(files)].join("\n");
      const used = [...(this.language.compilers ?? []), ...(text.match(BUILD_TOOL) ?? [])];
      const isReplaced = (name: string) => name === "g++" && selection.packages?.["conda:gxx"];
      return [...new Set(used)]
        .filter((name) => !isReplaced(name))
        .flatMap((name) => {
          const hidden = this.host.hidden(name);
          if (!hidden) return [];
          const instead = this.host.which(name);
          return `${hidden} is outside the sandbox${instead ? `, so ${instead} was used` : ""}. To use it, add the folder that it is installed in to CUBISECT_MOUNTS.`;
        });
    });
  }

  async #toolkit(spec: TrialSpec, executor: Executor): Promise<Partial<Layer>> {
    const { toolkit } = spec.selection;
    if (!toolkit) return {};
    if (this.language.ownRuntime && !isToolkitFolder(toolkit)) return { versions: { toolkit } };
    return completeToolkit(toolkit, spec, executor, { lookups: this.lookups, host: this.host });
  }

  /** Those that the sources in use need, unless the user has named them as packages. */
  #interpreters(spec: TrialSpec): Promise<Partial<Layer>[]> {
    const needed = Object.entries(this.sources).flatMap(([ecosystem, { source }]) =>
      source.interpreter && isInUse(this.#wantedOf(ecosystem, spec)) ? [source.interpreter] : [],
    );
    const { packages = {}, commitOf } = spec.selection;
    const unnamed = needed.filter(
      ({ name }) => !(`conda:${name}` in packages) && commitOf !== `conda:${name}`,
    );
    return Promise.all(unnamed.map((one) => this.lookups.once(one.name, () => interpreterLayer(one))));
  }

  #needs(spec: TrialSpec, interpreters: Layer): Promise<(Partial<Layer> | undefined)[]> {
    const needs = Object.entries(this.sources).map(([ecosystem, { source }]) => {
      const wanted = this.#wantedOf(ecosystem, spec);
      return isInUse(wanted) ? source.needs?.(wanted, interpreters) : undefined;
    });
    return Promise.all(needs);
  }

  #wantedOf(ecosystem: string, spec: TrialSpec): Wanted {
    const { packages, overrides = {}, commitOf } = spec.selection;
    const nameOf = (id: string) => {
      const parsed = parsePackage(id);
      return parsed.ecosystem === ecosystem ? [parsed.name] : [];
    };
    const named = Object.entries({ ...packages, ...overrides }).flatMap(([id, version]) =>
      nameOf(id).map((name) => [name, version]),
    );
    const wanted: Wanted = {
      spec,
      packages: Object.fromEntries(named),
      forced: Object.keys(overrides).flatMap(nameOf),
      checkedOut: commitOf && nameOf(commitOf)[0],
      isLanguageOwn: this.language.ecosystem === ecosystem,
    };
    return withLocked(wanted, ecosystem, this.sources[ecosystem]?.source.lock !== undefined);
  }
}
