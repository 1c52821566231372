import * as z from "zod";

/** What the script is told to install. Every list holds requirements, unless it says otherwise. */
export interface InstallPlan {
  /** uv's command, up to the requirements. */
  install: string[];
  required: string[];
  /** Those of them that the user holds at a version. They win where another package asks for a different one. */
  pinned: string[];
  /** Taken whatever the others ask for. */
  forced: string[];
  /** Each is added unless it cannot be resolved. */
  optional: string[];
  /** Whether a pin is a pre-release, whose dependencies often are too. */
  prereleases: boolean;
  /** The build variant that dependencies are kept to, such as `cu124`. */
  variant?: string;
  /** Set over conda's Python, whose packages are not installed again, except for those of these names. */
  overConda?: string[];
}

export const Installed = z.object({
  packages: z.array(
    z.object({
      name: z.string(),
      version: z.string(),
      links: z.array(z.string()),
      requires: z.array(z.string()),
      extras: z.array(z.string()),
    }),
  ),
  /** Whether the pins had to be put before what a package asks for. */
  overridden: z.boolean(),
});

export type Installed = z.infer<typeof Installed>;

/** Runs in the sandbox, with a network. It reads an `InstallPlan` from plan.json, and leaves installed.json. */
export const INSTALL_SCRIPT = `
import glob, importlib.metadata, json, re, subprocess, sys, sysconfig
plan = json.load(open("plan.json"))

def name_of(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\\w.-]*", requirement)[0]).lower()

def packages(*folders):
    return [one.metadata for one in importlib.metadata.distributions(path=folders) if one.metadata["Name"]]

# uv does not look at the base interpreter's packages, and would hide them behind copies of its own.
excluded = [
    about["Name"] + '; sys_platform == "never"'
    for about in (packages(sysconfig.get_paths()["purelib"]) if "overConda" in plan else [])
    if name_of(about["Name"]) not in plan["overConda"]
]

# Where it takes several steps to decide what to install, those are dry runs, so that nothing is installed twice.
takes_steps = bool(plan["forced"] or plan["optional"] or "variant" in plan)
chosen = []

def install(requirements, overrides, dry=takes_steps):
    """Gives the resolver's complaint where there is no solution. Any other failure ends the script."""
    for name, lines in ("requirements.txt", requirements), ("overrides.txt", overrides + excluded):
        with open(name, "w") as file: file.write("\\n".join(lines))
    command = plan["install"] + ["--requirements=requirements.txt", "--overrides=overrides.txt"] + ["--dry-run"] * dry
    for options in [[], ["--prerelease=allow"]][: 1 + plan["prereleases"]]:
        done = subprocess.run(command + options, stderr=subprocess.PIPE, text=True)
        if done.returncode == 0:
            chosen[:] = re.findall(r"^ [+] ([\\w.-]+)==(\\S+)$", done.stderr, re.M)
            return None
        if "No solution found" not in done.stderr: sys.exit(done.stderr)
    return done.stderr

def without(lines, others):
    return [line for line in lines if name_of(line) not in map(name_of, others)]

required, overrides, forced = plan["required"], [], plan["forced"]
complaint = install(required, overrides)
if complaint and plan["pinned"]:
    overrides = plan["pinned"]
    complaint = install(required, overrides)
if complaint: sys.exit(complaint)
overridden = bool(overrides)

# An override drops the extras that a package was asked for with, so what those brought is asked for by name.
if forced:
    required = without(required + [name for name, _ in chosen], forced) + forced
    overrides = without(overrides, forced) + forced

for line in plan["optional"]:
    if not install(required + [line], overrides): required = required + [line]

# Of several builds of one version, uv takes the last in the alphabet.
for name, whole in list(chosen) if "variant" in plan else []:
    version, _, local = whole.partition("+")
    line = f"{name}=={version}+{plan['variant']}"
    if re.match(r"cpu|cu\\d|cuda|rocm|xpu", local) and local != plan["variant"]:
        if not install(required + [line], overrides): required = required + [line]

complaint = takes_steps and install(required, overrides, dry=False)
if complaint: sys.exit(complaint)

json.dump({
    "overridden": overridden,
    "packages": [
        {"name": about["Name"], "version": about["Version"],
         "links": [*about.get_all("Project-URL", []), f"Homepage, {about.get('Home-page')}"],
         "requires": about.get_all("Requires-Dist", []), "extras": about.get_all("Provides-Extra", [])}
        for about in packages(*glob.glob("venv/lib/*/site-packages"))
    ],
}, open("installed.json", "w"))`;
