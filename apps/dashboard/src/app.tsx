import { useEffect, useRef } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { JobsPage } from "./jobs/jobs-page.tsx";
import { Boundary } from "./shell/boundary.tsx";
import { Header } from "./shell/header.tsx";
import { onDemand } from "./shell/on-demand.tsx";
import { SignIn } from "./shell/sign-in.tsx";
import { Page } from "./ui/page.tsx";
import { Empty } from "./ui/states.tsx";
import { WorkersPage } from "./workers/workers-page.tsx";

const JobPage = onDemand(() => import("./job/job-page.tsx"));
const SubmitPage = onDemand(() => import("./submit/submit-page.tsx"));
const WatchesPage = onDemand(() => import("./watches/watches-page.tsx"));
const WatchPage = onDemand(() => import("./watches/watch-page.tsx"));
const NewWatchPage = onDemand(() => import("./watches/new-watch-page.tsx"));
const EditWatchPage = onDemand(() => import("./watches/edit-watch-page.tsx"));

export function App() {
  const [location] = useLocation();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(location);
  useEffect(() => {
    if (shown.current === location) return;
    shown.current = location;
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [location]);

  return (
    <>
      <Header />
      <main id="main" ref={main} tabIndex={-1}>
        <Boundary key={location}>
          <Switch>
            <Route path="/" component={JobsPage} />
            <Route path="/jobs/:id">{({ id }) => <JobPage id={id} />}</Route>
            <Route path="/watches" component={WatchesPage} />
            <Route path="/watches/:name">{({ name }) => <WatchPage name={name} />}</Route>
            <Route path="/watches/:name/edit">{({ name }) => <EditWatchPage name={name} />}</Route>
            <Route path="/new-watch" component={NewWatchPage} />
            <Route path="/workers" component={WorkersPage} />
            <Route path="/submit" component={SubmitPage} />
            <Route>
              <Page title="Not found">
                <Empty title="There is no such page">
                  <Link href="/">Go to the jobs</Link>
                </Empty>
              </Page>
            </Route>
          </Switch>
        </Boundary>
      </main>
      <SignIn />
    </>
  );
}
