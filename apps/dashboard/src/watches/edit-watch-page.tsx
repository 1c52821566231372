import { type Watch, withoutFollowed } from "@cubisect/model";
import { useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { useWrite } from "../service/write.ts";
import { draftOf } from "../submit/draft.ts";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { WatchForm } from "./watch-form.tsx";

const DETAIL = "If you change what it follows or tests, later points are not compared with earlier ones.";

export default function EditWatchPage({ name }: { name: string }) {
  const id = encodeURIComponent(name);
  const [, navigate] = useLocation();
  const save = useWrite(() => navigate(`/watches/${id}`));
  return (
    <Page title={`Edit ${name}`} detail={DETAIL}>
      <Loaded query={useQuery<Watch>({ queryKey: ["watches", id] })}>
        {({ request, follow, schedule }) => (
          <WatchForm
            settings={{ name, follow, schedule }}
            start={withoutFollowed(draftOf(request), follow)}
            action="Save"
            sending={save}
            onSubmit={({ name: _, ...settings }, options) => {
              // What was left blank is taken away.
              const fields = Object.keys({ ...request, ...options }).map((field) => [
                field,
                options[field] ?? null,
              ]);
              save.write(`/watches/${id}`, {
                method: "PATCH",
                body: { ...Object.fromEntries(fields), ...settings },
              });
            }}
          />
        )}
      </Loaded>
    </Page>
  );
}
