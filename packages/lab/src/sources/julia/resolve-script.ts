import * as z from "zod";
import { Artifact } from "./artifacts.ts";
import { fixingTimes } from "./fixed-times.ts";
import { BASE, interpreting, PKG } from "./interpreting.ts";

const Installed = z.object({
  name: z.string(),
  /** `standard`: it comes with Julia. `local`: it is in the checkout or the reproducer. */
  kind: z.enum(["standard", "local", "registered"]),
  version: z.string().optional(),
  /** Its folder. A registered package's is named after its content. */
  source: z.string(),
  deps: z.array(z.string()),
});
export type Installed = z.infer<typeof Installed>;

/** The artifacts are those that the packages need and the install lacks. */
export const Resolved = z.object({ packages: z.array(Installed), artifacts: z.array(Artifact) });
export type Resolved = z.infer<typeof Resolved>;

/** Runs in the sandbox, with a network. It reads what is wanted from one TOML file, and lists what it took in another. */
export const RESOLVE_SCRIPT = `
${interpreting(["Main"])}
using Pkg, TOML, Artifacts
wanted = TOML.parsefile(ARGS[1])
# From 1.11 on, Pkg's solver comes compiled. Before that, compiling it pays only with a registry of some size.
if VERSION >= v"1.11" || wanted["has_small_registry"]
    ${interpreting([...BASE, ...PKG])}
end
depot = DEPOT_PATH[1]
Pkg.UPDATED_REGISTRY_THIS_SESSION[] = true

# Pkg has no setting that keeps it from downloading artifacts, which are fetched later for all candidates. So it
# is told that there are none, unless a package has a build script, which may need them now.
unchanged = Base.get_world_counter()
select_artifacts(source; options...) =
    Base.invoke_in_world(unchanged, Pkg.Operations.collect_artifacts, source; options...)
function has_build_script()
    packages = joinpath(depot, "packages")
    isdir(packages) && any(readdir(packages; join = true)) do package
        any(source -> isfile(source, "deps", "build.jl"), readdir(package; join = true))
    end
end
can_select = isdefined(Pkg.Operations, :collect_artifacts)
if can_select
    @eval Pkg.Operations.collect_artifacts(source::String; options...) =
        has_build_script() ? select_artifacts(source; options...) : Tuple{String, Dict{String, Any}}[]
end

develop(paths) = isempty(paths) || Pkg.develop([PackageSpec(; path) for path in paths])
exactly(versions) = [PackageSpec(; name, version = VersionNumber(version)) for (name, version) in versions]
specs() = PackageSpec[exactly(wanted["exact"]); [PackageSpec(; name) for name in wanted["any"]]]
develop(wanted["develop"])
isempty(specs()) || Pkg.add(specs())
isempty(specs()) && isempty(wanted["develop"]) && Pkg.instantiate()
# A package from the registry may have brought in another that the checkout has too.
isempty(wanted["local"]) || develop([
    wanted["local"][info.name] for info in values(Pkg.dependencies())
    if haskey(wanted["local"], info.name) && !info.is_tracking_path
])

is_standard(info) = startswith(info.source, Sys.STDLIB)

# Holds the dependencies at their preferred versions. Each conflict frees the first of them that it names.
preferred = wanted["preferred"]
while !isempty(preferred)
    held = [
        info for info in values(Pkg.dependencies())
        if haskey(preferred, info.name) && info.is_tracking_registry && !is_standard(info)
    ]
    all(info -> info.version == VersionNumber(preferred[info.name]), held) && break
    versions = Dict(info.name => preferred[info.name] for info in held)
    others = filter(spec -> !haskey(versions, spec.name), specs())
    try
        Pkg.add(PackageSpec[others; exactly(versions)]; preserve = Pkg.PRESERVE_NONE)
        break
    catch error
        error isa Pkg.Resolve.ResolverError || error isa Pkg.Types.PkgError || rethrow()
        conflicting = filter(word -> haskey(versions, word), split(sprint(showerror, error), r"\\W+"))
        isempty(conflicting) ? break : delete!(preferred, first(conflicting))
    end
end

packages = Pkg.dependencies()
artifacts = []
for info in values(packages)
    is_standard(info) && continue
    files = filter(isfile, joinpath.(info.source, ["JuliaArtifacts.toml", "Artifacts.toml"]))
    isempty(files) && continue
    # A package's own selector reads its preferences, such as CUDA.jl's runtime.
    has_selector = can_select && isfile(info.source, ".pkg", "select_artifacts.jl")
    selected = has_selector ? select_artifacts(info.source)[1][2] :
        select_downloadable_artifacts(files[1]; include_lazy = true)
    for (name, entry) in selected
        artifact_exists(Base.SHA1(entry["git-tree-sha1"])) || push!(artifacts, merge(entry, Dict("name" => name)))
    end
end

# What a build script compiled saw only empty modules in place of the local packages.
for part in ["clones", "compiled"]
    rm(joinpath(depot, part); recursive = true, force = true)
end
cd(() -> run(Cmd(${JSON.stringify(fixingTimes("."))})), mkpath(joinpath(depot, "packages")))

function describe(info)
    kind = is_standard(info) ? "standard" : info.is_tracking_registry ? "registered" : "local"
    entry = Dict{String, Any}("name" => info.name, "kind" => kind, "source" => info.source)
    entry["deps"] = collect(keys(info.dependencies))
    info.version === nothing || (entry["version"] = string(info.version))
    entry
end
open(ARGS[2], "w") do file
    TOML.print(file, Dict{String, Any}("packages" => Any[describe(info) for info in values(packages)], "artifacts" => artifacts))
end
`;
