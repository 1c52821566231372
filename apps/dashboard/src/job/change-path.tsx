import type { Job } from "@cubisect/model";
import type { ChangeSection, Fact, Phrase } from "@cubisect/wording";
import type { ReactNode } from "react";
import { Status, VERDICTS } from "../ui/status.tsx";
import { diffAnchor } from "./diffs.tsx";
import { axisName } from "./levels.ts";
import { Words } from "./words.tsx";

interface Props {
  job: Job;
  change: ChangeSection;
  index: number;
  /** The verdict's own heading already gives this change's kind and certainty. */
  isInHeading: boolean;
}

/** One change, from its release down to its lines. The details have tables of their own further down. */
export function ChangePath({ job, change, index, isInHeading }: Props) {
  const axis = job.searches.find(({ level }) => level === "axis")?.axis;
  return (
    <ol className="path">
      {!isInHeading && (
        <Stop name={change.certainty.join(", ")}>
          <Status look={VERDICTS[change.kind]} />
        </Stop>
      )}
      <Stop name={axis && axis !== "commit" ? axisName(axis) : "Between"}>
        <Words phrase={[change.range]} />
      </Stop>
      {change.step && (
        <Stop name={job.request.metric}>
          <Words phrase={change.step} />
        </Stop>
      )}
      {change.facts.map((fact) => !fact.isDetail && <FactStop key={fact.topic} fact={fact} index={index} />)}
    </ol>
  );
}

/** A fact with a diff links to the diff's panel, which says the rest. */
function FactStop({ fact, index }: { fact: Fact; index: number }) {
  const { label, aside, remarks = [] } = fact;
  const lines = fact.lines.map((line, at) => (
    <div key={at}>
      <Words phrase={line} />
    </div>
  ));
  return fact.diff || fact.kernelDiffs ? (
    <Stop name={label}>
      <a href={`#${diffAnchor(index, fact)}`}>{lines}</a>
    </Stop>
  ) : (
    <Stop name={label} below={[...(aside ? [aside] : []), ...remarks.map((remark) => [remark])]}>
      {lines}
    </Stop>
  );
}

function Stop({ name, below, children }: { name?: string; below?: Phrase[]; children: ReactNode }) {
  return (
    <li>
      <small>{name}</small>
      <div className="found">{children}</div>
      {below?.map((phrase, at) => (
        <small key={at}>
          <Words phrase={phrase} />
        </small>
      ))}
    </li>
  );
}
