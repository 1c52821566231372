import type { Inspection } from "@cubisect/model";
import { CircleHelp } from "lucide-react";
import { Choice } from "../ui/field.tsx";
import { Facts } from "../ui/names.tsx";
import { Panel } from "../ui/page.tsx";
import { Notice } from "../ui/states.tsx";

export function Understood(props: {
  inspection: Inspection;
  choice: number;
  onChoose: (choice: number) => void;
}) {
  const { reproducers, versions, setup, missing, notes, reportedError } = props.inspection;
  const reproducer = reproducers[props.choice];
  const error = reproducer?.reportedError ?? reportedError;
  const machine = [
    setup?.gpu,
    setup?.driver && `driver ${setup.driver}`,
    setup?.toolkit && `toolkit ${setup.toolkit}`,
  ];
  const menu = reproducers.length > 1 && (
    <Choice
      label="Reproducer"
      options={reproducers.map((_, index) => [index, `Reproducer ${index + 1}`])}
      value={props.choice}
      onChange={props.onChoose}
    />
  );
  return (
    <Panel title="What was understood" actions={menu}>
      <div className="stack tight padded">
        <Facts
          facts={{
            Reproducer: reproducer
              ? Object.keys({ ...reproducer.files, ...reproducer.binaryFiles }).join(", ")
              : "None was found",
            "Starts at": reproducer?.entry,
            Language: reproducer?.language,
            "Works in": versions?.works && `${versions.of} ${versions.works}`,
            "Fails in": versions?.fails && `${versions.of} ${versions.fails}`,
            Error: error && <code>{error}</code>,
            Machine: machine.filter(Boolean).join(", "),
            Notes: notes.join(" "),
          }}
        />
        {missing.map((question) => (
          <Notice key={question} tone="warn" icon={CircleHelp}>
            <strong>Missing.</strong> {question}
          </Notice>
        ))}
      </div>
    </Panel>
  );
}
