import { randomUUID } from "node:crypto";
import { type Observation, required, stageThatCopies, type TrialResult, testKindOf } from "@cubisect/model";
import { digestOf } from "../digest.ts";
import type { Build } from "../languages/language.ts";
import { INSIDE, type Layer, searchPaths, stack, stepIn, toolsOf } from "../layer.ts";
import type { Scope } from "../scope.ts";
import type { TrialSpec } from "../spec.ts";
import type { TrialExecutor } from "../steps/executor.ts";
import { keyOfInputs } from "../steps/key.ts";
import type { Commit, Step } from "../steps/step.ts";
import { freshStep } from "../trial/fresh.ts";
import type { BuildResult, BuildSite, Built } from "./builder.ts";
import { objectsEntryOf, shadowingHeaders } from "./ccache.ts";
import { COPY_REPRODUCER } from "./commands.ts";
import { buildForCtest, ctestCommand } from "./ctest.ts";
import { findCtest } from "./ctest-listing.ts";
import { footprintIn, listingOf } from "./listing.ts";
import type { Project } from "./project.ts";
import { TreeBuild } from "./tree-build.ts";
import { type BuildTree, headerProbesIn, trackedIn } from "./trees.ts";

/** One trial of a project's own build. It holds a tree from the build to the end of the run. */
export class ProjectTrial {
  #tree: BuildTree | undefined;
  #hasBuilt = false;

  constructor(
    private readonly project: Project,
    private readonly executor: TrialExecutor,
    private readonly scope: Scope,
  ) {}

  /** Sets the project up and builds it, unless a tree already has that build. The layer shows the tree. */
  async build(spec: TrialSpec, installed: Layer): Promise<{ layer: Layer; build: Build }> {
    const { request, trees, host, ccache } = this.project;
    const commit = required(spec.commit, "The project's commit");
    const env = { ...installed.env, ...searchPaths(installed), ...buildVariables(spec) };
    const tools = toolsOf({ ...installed, env });
    const setting = digestOf([keyOfInputs(tools.inputs), env, tools.programs]);
    const hostStamp = host.stamp({ tools: "all", words: [] });
    const isNew = spec.fresh || spec.timed === "build";
    const wanted = { tools, installed: this.#onHost(spec, "ccache"), key: [commit.repo, setting, hostStamp] };
    const withCcache = isNew ? {} : await ccache.layer(wanted, this.executor);

    const kind = isNew ? "new" : spec.reuse ? "reused" : "clean";
    const tree = await trees.borrow({ commit, setting: digestOf([setting, spec.flags]), kind }, this.scope);
    this.#tree = tree;
    const stamp =
      tree.isReused || isNew ? randomUUID() : digestOf([tree.setting, hostStamp, spec.owner, request]);
    const below = stack({ inputs: inputsOf(commit, tree, stamp), env }, withCcache, installed);
    tree.built ??= await this.#buildIn(tree, spec, below);
    const { built } = tree;
    // Without a build of its own, the test may be what builds.
    tree.isTorn ||= request.build === undefined && request.test === undefined;
    const layer = stack({ env: built.env, notes: built.notes }, tree.headers, below);
    return { layer, build: { ...built.executed, obstacle: built.obstacle } };
  }

  /** Adds what only the tree knows to the trial's result. */
  async describe({ observation, footprint: own, ...rest }: TrialResult): Promise<TrialResult> {
    const tree = this.#tree;
    if (!tree) return { ...rest, observation };
    if (observation.stage === "run" && observation.ending.kind !== "over-limit") tree.isTorn = false;
    // Later on, git itself reads the files.
    if (!tree.isReused && this.#hasBuilt)
      tree.footprint = footprintIn(tree.work.files, [...(await trackedIn(tree)).keys()]);
    const { footprint, isReused, built } = tree;
    const facts: Partial<Observation> = {
      reusedTree: isReused || undefined,
      load: this.#hasBuilt ? this.#measureLoad(observation) : undefined,
      environment: observation.environment && {
        ...observation.environment,
        ctestCommands: tree.ctest.commands,
      },
      nearestTests: built?.nearestTests ?? observation.nearestTests,
    };
    return {
      ...rest,
      observation: { ...observation, ...facts },
      footprint: footprint && {
        files: [...footprint.files, ...(own?.files ?? [])],
        names: [...footprint.names, ...(own?.names ?? [])],
      },
    };
  }

  async #buildIn(tree: BuildTree, spec: TrialSpec, below: Layer): Promise<Built> {
    const { request, cores, load } = this.project;
    const tracked = await trackedIn(tree);
    tree.headers = shadowingHeaders([...tracked.keys()], await headerProbesIn(tree));
    const layer = stack({ env: parallelVariables(cores) }, tree.headers, below);
    const common = {
      cwd: INSIDE.checkout,
      cores: Math.max(1, Math.floor(load * cores)),
      timed: spec.timed === "build",
    };
    const build = new TreeBuild(tree, tracked, (command, beforeRetry) => {
      const step = stepIn(layer, { ...common, ...command });
      return this.executor.execute(spec.fresh ? freshStep(step) : step, beforeRetry);
    });

    this.#hasBuilt = true;
    tree.isTorn = true;
    if (request.setup) await build.setUp(request.setup);
    const built = await build.outcomeOf(this.#buildAsAsked(spec, build, tree));
    tree.isTorn = built.executed.ending.kind !== "exited";
    if (!tree.isReused) tree.listing = listingOf(tree.work.files);
    const entry = objectsEntryOf(below);
    if (entry) this.project.built.add({ hash: tree.at.hash, entry });
    return built;
  }

  async #buildAsAsked(spec: TrialSpec, site: BuildSite, tree: BuildTree): Promise<BuildResult> {
    const { request, ownBuild } = this.project;
    const test = request.test && testKindOf(request.test) === "ctest" ? request.test : undefined;
    if (!ownBuild) {
      const hasNinja = this.#onHost(spec, "ninja") !== undefined;
      return test ? buildForCtest({ test, flags: spec.flags, hasNinja }, site, tree.ctest) : {};
    }
    if (stageThatCopies(request) === "build") await site.execute(["bash", "-c", COPY_REPRODUCER]);
    const result = await ownBuild.runIn(site);
    if (!test) return result;
    const folder = await findCtest(test, site);
    tree.ctest.commands = [ctestCommand(test, folder)];
    return { ...result, env: { CUBISECT_BUILD: folder } };
  }

  /** In an image, none of this machine's programs can be seen. */
  #onHost({ image }: TrialSpec, program: string): string | undefined {
    return image ? undefined : this.project.host.which(program);
  }

  #measureLoad({ seconds: { setup = 0, build = 0, run = 0 } }: Observation): number {
    const busyCores = this.executor.cpuSeconds / (setup + build + run);
    if (busyCores > 0) this.project.load = Math.min(1, busyCores / this.project.cores);
    return this.project.load;
  }
}

/** A build sees no GPU, so it is told what to build for. */
function buildVariables({ arch, lineInfo }: TrialSpec): Record<string, string> {
  return {
    CUBISECT_ARCH: arch,
    CUDAARCHS: arch.replace("sm_", ""),
    CUBISECT_REPRODUCER: INSIDE.reproducer,
    ...(lineInfo && { NVCC_APPEND_FLAGS: "-lineinfo" }),
  };
}

function parallelVariables(cores: number): Record<string, string> {
  return { MAKEFLAGS: `-j${cores}`, CMAKE_BUILD_PARALLEL_LEVEL: String(cores), MAX_JOBS: String(cores) };
}

function inputsOf(commit: Commit, { work }: BuildTree, stamp: string): Step["inputs"] {
  const common = { commit, built: { tree: work, stamp }, writable: true };
  return {
    [INSIDE.checkout]: { kind: "commit", ...common },
    [`${INSIDE.checkout}/.git`]: { kind: "git-folder", ...common },
  };
}
