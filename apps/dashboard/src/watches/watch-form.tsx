import { ECOSYSTEMS, type WatchSettings, withoutFollowed } from "@cubisect/model";
import { type ComponentProps, useState } from "react";
import { bodyOf } from "../submit/draft.ts";
import { RequestForm } from "../submit/request-form.tsx";
import { Field } from "../ui/field.tsx";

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

interface Props extends Pick<ComponentProps<typeof RequestForm>, "start" | "action" | "sending"> {
  settings: WatchSettings;
  onSubmit: (settings: WatchSettings, options: Record<string, unknown>) => void;
}

/** A watch that exists has a `start`, and keeps its name. */
export function WatchForm({ settings: given, onSubmit, ...form }: Props) {
  const [settings, setSettings] = useState(given);
  const follow = settings.follow.trim();
  const fields = FIELDS.filter(({ name }) => name !== "name" || !form.start).map(({ name, label, hint }) => (
    <Field key={name} label={label} hint={hint}>
      <input
        required
        value={settings[name]}
        onChange={(event) => setSettings({ ...settings, [name]: event.target.value })}
      />
    </Field>
  ));
  return (
    <RequestForm
      {...form}
      purpose={() => fields}
      follow={follow}
      onSubmit={(draft) =>
        onSubmit({ ...settings, name: settings.name.trim(), follow }, bodyOf(withoutFollowed(draft, follow)))
      }
    />
  );
}
