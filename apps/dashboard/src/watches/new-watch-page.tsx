import type { Watch } from "@cubisect/model";
import { useLocation } from "wouter";
import { useWrite } from "../service/write.ts";
import { Page } from "../ui/page.tsx";
import { WatchForm } from "./watch-form.tsx";

export default function NewWatchPage() {
  const [, navigate] = useLocation();
  const create = useWrite(async (response) => {
    const watch: Watch = await response.json();
    navigate(`/watches/${watch.name}`);
  });
  return (
    <Page title="New watch">
      <WatchForm
        settings={{ name: "", follow: "toolkit", schedule: "1d" }}
        action="Create the watch"
        sending={create}
        onSubmit={(settings, options) => create.write("/watches", { body: { ...options, ...settings } })}
      />
    </Page>
  );
}
