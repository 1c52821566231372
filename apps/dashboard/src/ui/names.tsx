import { type Origin, shortName } from "@cubisect/model";
import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";

export function Candidate({ id }: { id: string }) {
  return <code title={id}>{shortName(id)}</code>;
}

export function FromTo({ from, to }: { from: ReactNode; to: ReactNode }) {
  return (
    <span className="from-to">
      <span className="muted">{from}</span>
      <ArrowRight role="img" aria-label="to" />
      {to}
    </span>
  );
}

/** A link to another site. Anything but a web address stays text. */
export function ExternalLink({ href, children }: { href: string | undefined; children: ReactNode }) {
  if (!href || !/^https?:\/\//i.test(href)) return children;
  return (
    <a href={href} rel="noreferrer">
      {children}
    </a>
  );
}

export const ORIGINS: Record<Origin["kind"], string> = {
  dashboard: "Dashboard",
  cli: "CLI",
  api: "API",
  github: "GitHub",
  watch: "Watch",
};

export function OriginName({ origin: { kind, label, url } }: { origin: Origin }) {
  const name = kind === "github" ? (label ?? ORIGINS[kind]) : [ORIGINS[kind], label].join(" ");
  return <ExternalLink href={url}>{name}</ExternalLink>;
}

/** A list of names and values. Those with no value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts).flatMap(([name, value]) =>
        value ? [<dt key={name}>{name}</dt>, <dd key={`${name} value`}>{value}</dd>] : [],
      )}
    </dl>
  );
}
