/** Runs in the sandbox, with a network. It reads what is wanted from one TOML file, and lists what it took in another. */
export const RESOLVE_SCRIPT = `
using Pkg, TOML, Artifacts
wanted = TOML.parsefile(ARGS[1])
Pkg.UPDATED_REGISTRY_THIS_SESSION[] = true

develop(paths) = isempty(paths) || Pkg.develop([PackageSpec(; path) for path in paths])
develop(wanted["develop"])
specs = [
    [PackageSpec(; name, version = VersionNumber(version)) for (name, version) in wanted["exact"]];
    [PackageSpec(; name) for name in wanted["any"]]
]
isempty(specs) || Pkg.add(PackageSpec[specs...])
Pkg.resolve()
Pkg.instantiate()
# A package from the registry may have brought in another that the checkout has too.
develop([
    wanted["local"][info.name] for info in values(Pkg.dependencies())
    if haskey(wanted["local"], info.name) && !info.is_tracking_path
])

packages = Pkg.dependencies()
for (uuid, info) in packages
    artifacts = joinpath(info.source, "Artifacts.toml")
    if !isfile(artifacts) || startswith(info.source, Sys.STDLIB)
        continue
    elseif isfile(joinpath(info.source, ".pkg", "platform_augmentation.jl"))
        # Such a package picks its artifact by its preferences, and fetches it when it is loaded.
        Base.require(Base.PkgId(uuid, info.name))
    else
        for name in keys(select_downloadable_artifacts(artifacts; include_lazy = true))
            Pkg.Artifacts.ensure_artifact_installed(name, artifacts)
        end
    end
end

# What a broken candidate does here is for its build and its run to show.
for (uuid, info) in packages
    (info.is_tracking_path || startswith(info.source, Sys.STDLIB)) && continue
    (!isempty(wanted["local"]) || info.name == "CUDA") || continue
    try
        loaded = Base.require(Base.PkgId(uuid, info.name))
        info.name == "CUDA" && Base.invokelatest(() -> loaded.precompile_runtime())
    catch error
        showerror(stderr, error)
    end
end

# What was compiled of a local package is an empty module, and must not be taken for the real one.
compiled = joinpath(DEPOT_PATH[1], "compiled", "v$(VERSION.major).$(VERSION.minor)")
for info in values(packages)
    info.is_tracking_path && rm(joinpath(compiled, info.name); recursive = true, force = true)
end

open(ARGS[2], "w") do file
    TOML.print(file, Dict(
        info.name => string(info.version) for info in values(packages)
        if info.is_tracking_registry && info.version !== nothing && !startswith(info.source, Sys.STDLIB)
    ))
end
`;
