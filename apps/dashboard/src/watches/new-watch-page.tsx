import { ECOSYSTEMS } from "@cubisect/model";
import { useState } from "react";
import { useLocation } from "wouter";
import { useWrite } from "../service/write.ts";
import { bodyOf } from "../submit/draft.ts";
import { RequestForm } from "../submit/request-form.tsx";
import { Field } from "../ui/field.tsx";
import { Page } from "../ui/page.tsx";

const FIELDS = [
  { name: "name", label: "Name", hint: "Letters, digits, dots, dashes and underscores" },
  {
    name: "follow",
    label: "Follow",
    hint: `toolkit, a package such as ${ECOSYSTEMS[0]}:NAME, or branch:NAME of the repository`,
  },
  {
    name: "schedule",
    label: "Schedule",
    hint: "An interval such as 30m, 6h or 1d, or a cron expression in UTC",
  },
] as const;

export default function NewWatchPage() {
  const [, navigate] = useLocation();
  const [settings, setSettings] = useState({ name: "", follow: "toolkit", schedule: "1d" });
  const create = useWrite(() => navigate(`/watches/${settings.name}`));
  const fields = FIELDS.map(({ name, label, hint }) => (
    <Field key={name} label={label} hint={hint}>
      <input
        required
        value={settings[name]}
        onChange={(event) => setSettings({ ...settings, [name]: event.target.value })}
      />
    </Field>
  ));
  return (
    <Page title="New watch">
      <RequestForm
        purpose={() => fields}
        pinned
        action="Create the watch"
        sending={create}
        onSubmit={(draft) => create.write("/watches", { body: { ...bodyOf(draft), ...settings } })}
      />
    </Page>
  );
}
