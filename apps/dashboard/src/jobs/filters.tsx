import { type JobFilter, type JobKind, MAX_SEARCH } from "@cubisect/model";
import { Search } from "lucide-react";
import { useEffect, useRef } from "react";
import { ORIGINS } from "../ui/names.tsx";
import { type Look, STATES, VERDICTS } from "../ui/status.tsx";
import { useUrlState } from "../ui/url-state.ts";

const labels = (looks: Record<string, Look>) =>
  Object.entries(looks).map(([value, { label }]) => [value, label]);
const KINDS: Record<JobKind, string> = {
  bisect: "Bisect",
  sweep: "Sweep",
  reduce: "Reduce",
  compare: "Compare",
  run: "Run",
};

const MENUS: [keyof JobFilter, string[][]][] = [
  ["state", labels(STATES)],
  ["verdict", labels(VERDICTS)],
  ["kind", Object.entries(KINDS)],
  ["origin", Object.entries(ORIGINS)],
];

export function Filters() {
  const [params, change] = useUrlState();
  const search = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent) => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      search.current?.focus();
    };
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);

  return (
    <search className="row filters">
      <div className="search">
        <Search />
        <input
          ref={search}
          type="search"
          aria-label="Search the jobs"
          aria-keyshortcuts="/"
          placeholder="File, version, commit or error"
          maxLength={MAX_SEARCH}
          value={params.get("q") ?? ""}
          onChange={(event) => change({ q: event.target.value })}
        />
      </div>
      {MENUS.map(([name, options]) => (
        <select
          key={name}
          aria-label={`Filter by ${name}`}
          value={params.get(name) ?? ""}
          onChange={(event) => change({ [name]: event.target.value })}
        >
          <option value="">Any {name}</option>
          {options.map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      ))}
    </search>
  );
}
