/** `numpy>=1.2` → `numpy`. */
export function nameInSpec(spec: string): string {
  return spec.replace(/[^\w.+-].*/s, "").toLowerCase();
}

/** `numpy=1.26.4=py311_0` → `numpy==1.26.4`. */
export function withoutBuild(spec: string): string {
  return spec.replace(/^([\w.+-]+)(?:==?| +)(\d[^=<>,|\s]*)[= ]+[\w.*+]+$/, "$1==$2");
}

/** The packages that micromamba's solver found no version or build of. */
export function lackingIn(output: string): string[] {
  return [...output.matchAll(/^ {4}(?:[├└]─ )?(\w[\w.+-]*) .*does not exist/gm)].flatMap(
    ([, name]) => name ?? [],
  );
}
