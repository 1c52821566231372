import type { VersionList } from "@cubisect/model";
import { useQuery } from "@tanstack/react-query";
import { fetchJson } from "../service/request.ts";
import { Field } from "../ui/field.tsx";
import { useSettled } from "../ui/settled.ts";

interface Props {
  label: string;
  /** `toolkit`, or a package. */
  source: string;
  registry?: string;
  /** The field takes one version, and no range. */
  pin: boolean;
  value: string;
  onChange: (range: string) => void;
}

/** A range as the command line takes it, with menus of the versions that exist to write it for you. */
export function VersionField({ label, source, registry, pin, value, onChange }: Props) {
  const isNamed = /^toolkit$|^\w+:\w/.test(source);
  const question = useSettled(
    isNamed ? `${new URLSearchParams({ source, ...(registry && { registry }) })}` : "",
    700,
  );
  const { data, error, isLoading } = useQuery({
    queryKey: ["versions", question],
    queryFn: ({ signal }) => fetchJson<VersionList>(`/versions?${question}`, { signal }),
    enabled: question !== "",
    staleTime: 600_000,
    retry: false,
  });
  const versions = data?.items ?? [];
  const [old = "", newer = old] = value.split("..");
  const span = (from: string, to: string) => onChange(from === to ? from : `${from}..${to}`);
  const menu = (name: string, end: string, onPick: (version: string) => void) => (
    <select
      aria-label={`${label}: ${name}`}
      disabled={versions.length === 0}
      value={versions.includes(end) ? end : ""}
      onChange={(event) => onPick(event.target.value)}
    >
      <option value="">{name}…</option>
      {versions.toReversed().map((version) => (
        <option key={version}>{version}</option>
      ))}
    </select>
  );
  return (
    <div className="versions">
      <Field label={label}>
        <input
          placeholder={pin ? "VERSION" : "OLD..NEW, or A,B,C"}
          value={value}
          onChange={(event) => onChange(event.target.value)}
        />
      </Field>
      {pin ? menu("Version", value, onChange) : menu("From", old, (version) => span(version, newer))}
      {!pin && menu("To", newer, (version) => span(old, version))}
      {(isLoading || error) && <small>{error?.message ?? "Listing the versions…"}</small>}
    </div>
  );
}
