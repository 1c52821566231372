import { randomUUID } from "node:crypto";
import {
  type JobRequest,
  type Observation,
  required,
  succeeded,
  type TrialResult,
  testKindOf,
} from "@cubisect/model";
import type { Executed } from "@cubisect/runner";
import type { Lookups } from "../cache/lookups.ts";
import { digestOf } from "../digest.ts";
import { git, orElse, records } from "../git/plumbing.ts";
import type { Repositories } from "../git/repositories.ts";
import { type Build, buildOf } from "../languages/language.ts";
import { INSIDE, type Layer, searchPaths, stack, stepIn, toolsOf } from "../layer.ts";
import type { Scope } from "../scope.ts";
import type { OwnedRequest, TrialSpec } from "../spec.ts";
import type { Machine, TrialExecutor } from "../steps/executor.ts";
import { SKIP_CODE, setupFailure } from "../steps/failure.ts";
import type { Host } from "../steps/host.ts";
import { keyOfInputs } from "../steps/key.ts";
import type { Commit, Step } from "../steps/step.ts";
import { freshStep } from "../trial/fresh.ts";
import {
  BuildFailed,
  type BuildResult,
  type BuildSite,
  type Built,
  buildByCommand,
  NoSuchTest,
} from "./builder.ts";
import { BuiltCommits } from "./built-commits.ts";
import { ccacheLayer, shadowingHeaders } from "./ccache.ts";
import { buildForCtest, findCtest } from "./ctest.ts";
import { footprintIn, listingOf } from "./listing.ts";
import { lacksTest } from "./no-such-test.ts";
import { type BuildTree, BuildTrees } from "./trees.ts";

/** ccache may fill this share of the cache. */
const CCACHE_SHARE = 0.25;

/** What all of one job's trials of a project share. */
export interface Project {
  request: Pick<JobRequest, "build" | "test" | "setup">;
  trees: BuildTrees;
  built: BuiltCommits;
  host: Pick<Host, "which" | "stamp">;
  machine: { home: string; cores: number; cacheBytes: number };
  /** The share of the cores that its latest build and run kept busy. */
  load: number;
  /** Set once ccache has turned out not to be available, so that no later trial waits for it. */
  withoutCcache?: Partial<Layer>;
}

export function openProject(
  owned: OwnedRequest,
  { cache, settings }: Machine,
  { host, repositories, lookups }: { host: Host; repositories: Repositories; lookups: Lookups },
  job: Scope,
): Project {
  const trees = new BuildTrees(cache, settings.cacheBytes, repositories, job);
  const { build, test, setup } = owned.request;
  return {
    request: { build, test, setup },
    trees,
    built: new BuiltCommits(owned, lookups),
    host,
    machine: settings,
    load: 1,
  };
}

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
    const { request, trees, host } = this.project;
    const commit = required(spec.commit, "The project's commit");
    const env = { ...installed.env, ...searchPaths(installed), ...buildVariables(spec) };
    const tools = toolsOf({ ...installed, env });
    const setting = digestOf([keyOfInputs(tools.inputs), env, tools.programs]);
    const hostStamp = host.stamp({ tools: "all", words: [] });
    const isNew = spec.fresh || spec.timed === "build";
    const ccache = isNew ? {} : await this.#ccache(spec, commit.repo, tools, setting, hostStamp);

    const kind = isNew ? "new" : spec.reuse ? "reused" : "clean";
    const tree = await trees.borrow({ commit, setting: digestOf([setting, spec.flags]), kind }, this.scope);
    this.#tree = tree;
    const stamp =
      tree.isReused || isNew ? randomUUID() : digestOf([tree.setting, hostStamp, spec.owner, request]);
    const below = stack({ inputs: inputsOf(commit, tree, stamp), env }, ccache, installed);
    tree.built ??= await this.#setUpAndBuild(spec, tree, below);
    const { built } = tree;
    // Without a build of its own, the test may be what builds.
    tree.isTorn ||= request.build === undefined && request.test === undefined;
    const layer = stack({ env: built.env, notes: built.notes }, tree.headers, below);
    return { layer, build: { ...built.executed, obstacle: built.obstacle } };
  }

  /** Adds what only the tree knows to the trial's result. */
  async describe({ observation, footprint: own }: TrialResult): Promise<TrialResult> {
    const tree = this.#tree;
    if (!tree) return { observation };
    if (observation.stage === "run" && observation.ending.kind !== "over-limit") tree.isTorn = false;
    // Later on, git itself reads the files.
    if (!tree.isReused && this.#hasBuilt)
      tree.footprint = footprintIn(tree.work.files, [...(await trackedIn(tree)).keys()]);
    const { footprint, isReused, built } = tree;
    const facts: Partial<Observation> = {
      reusedTree: isReused || undefined,
      load: this.#hasBuilt ? this.#measureLoad(observation) : undefined,
      nearestTests: built?.nearestTests ?? observation.nearestTests,
    };
    return {
      observation: { ...observation, ...facts },
      footprint: footprint && {
        files: [...footprint.files, ...(own?.files ?? [])],
        names: [...footprint.names, ...(own?.names ?? [])],
      },
    };
  }

  async #ccache(
    spec: TrialSpec,
    repo: string,
    tools: Layer,
    setting: string,
    hostStamp: string,
  ): Promise<Partial<Layer>> {
    const { machine, withoutCcache } = this.project;
    if (withoutCcache) return withoutCcache;
    // It takes bash to put ccache in place, and an image may have none.
    if (tools.substitutes.bash) return {};
    const maxBytes = CCACHE_SHARE * machine.cacheBytes;
    const wanted = {
      tools,
      installed: this.#onHost(spec, "ccache"),
      hostStamp,
      owner: spec.owner,
      repo,
      maxBytes,
      home: machine.home,
    };
    const layer = await ccacheLayer(wanted, setting, this.executor);
    if (!layer.inputs) this.project.withoutCcache = layer;
    return layer;
  }

  async #setUpAndBuild(spec: TrialSpec, tree: BuildTree, below: Layer): Promise<Built> {
    const { request, machine, load } = this.project;
    const tracked = await trackedIn(tree);
    tree.headers = shadowingHeaders([...tracked.keys()], await probesIn(tree));
    const layer = stack({ env: parallelVariables(machine.cores) }, tree.headers, below);
    const steps: Executed[] = [];
    const start = async (step: Pick<Step, "kind" | "command"> & Partial<Step>) => {
      const cores = Math.max(1, Math.floor(load * machine.cores));
      const whole = stepIn(layer, { cwd: INSIDE.checkout, cores, timed: spec.timed === "build", ...step });
      const executed = await this.executor.execute(spec.fresh ? freshStep(whole) : whole);
      steps.push(executed);
      return executed;
    };
    const site: BuildSite = {
      folder: tree.work.files,
      tracked,
      async execute(command, { download, env } = {}) {
        const executed = await start({ kind: download ? "fetch" : "build", isSetup: download, command, env });
        if (!succeeded(executed.ending)) throw new BuildFailed(executed);
        return executed;
      },
    };

    this.#hasBuilt = true;
    tree.isTorn = true;
    const setup =
      request.setup &&
      (await start({ kind: "fetch", isSetup: true, command: ["bash", "-c", request.setup] }));
    if (setup && !succeeded(setup.ending)) throw setupFailure(setup);
    const result = await this.#buildAsAsked(spec, site, tree).catch((error) =>
      outcomeOf(error, request.test),
    );
    const last = steps.map(buildOf).at(-1) ?? NOTHING_RAN;
    tree.isTorn = last.ending.kind !== "exited";
    this.project.built.add(tree.at.hash);
    if (!tree.isReused) tree.listing = listingOf(tree.work.files);
    return {
      ...result,
      executed: { ...last, seconds: steps.reduce((sum, { seconds }) => sum + seconds, 0) },
    };
  }

  async #buildAsAsked(spec: TrialSpec, site: BuildSite, tree: BuildTree): Promise<BuildResult> {
    const { build, test } = this.project.request;
    const ctest = test !== undefined && testKindOf(test) === "ctest" ? test : undefined;
    if (build === undefined) {
      const hasNinja = this.#onHost(spec, "ninja") !== undefined;
      return ctest ? buildForCtest({ test: ctest, flags: spec.flags, hasNinja }, site, tree.ctest) : {};
    }
    const result = await buildByCommand(build, site);
    return ctest ? { ...result, ...(await findCtest(ctest, site)) } : result;
  }

  /** In an image, none of this machine's programs can be seen. */
  #onHost({ image }: TrialSpec, program: string): string | undefined {
    return image ? undefined : this.project.host.which(program);
  }

  #measureLoad({ seconds: { setup = 0, build = 0, run = 0 } }: Observation): number {
    const busyCores = this.executor.cpuSeconds / (setup + build + run);
    if (busyCores > 0) this.project.load = Math.min(1, busyCores / this.project.machine.cores);
    return this.project.load;
  }
}

const NOTHING_RAN = {
  ending: { kind: "exited", code: 0 },
  stdout: "",
  stderr: "",
  seconds: 0,
  notes: [],
} satisfies Build;

function outcomeOf(error: unknown, test: string | undefined): Omit<Built, "executed"> {
  if (error instanceof NoSuchTest)
    return { obstacle: lacksTest(required(test, "The test")), nearestTests: error.nearest };
  if (!(error instanceof BuildFailed)) throw error;
  const { ending } = error.executed;
  const skips = ending.kind === "exited" && ending.code === SKIP_CODE;
  return { obstacle: skips ? `The build exited with ${SKIP_CODE}, which means untestable.` : undefined };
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

async function trackedIn({ work, at }: BuildTree): Promise<Map<string, string>> {
  const entries = records(await git(work.mirror.gitDir, ["ls-tree", "-rz", at.tree]), "\0");
  return new Map(
    entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.slice(0, entry.indexOf("\t"))]),
  );
}

/** The lines in which the commit asks whether a header exists. */
function probesIn({ work, at }: BuildTree): Promise<string> {
  return git(work.mirror.gitDir, ["grep", "-hIF", "__has_include", at.tree]).catch(orElse(""));
}
