import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Info, type LucideIcon, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { ServiceError, willPass } from "../service/request.ts";
import { signingIn } from "../service/session.ts";
import type { Tone } from "./status.tsx";

export function Empty({ title, alert, children }: { title: string; alert?: boolean; children?: ReactNode }) {
  return (
    <div className="empty" role={alert ? "alert" : undefined}>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Notice(props: { tone?: Tone; icon?: LucideIcon; role?: "alert"; children: ReactNode }) {
  const { tone = "plain", icon: Icon = Info, role, children } = props;
  return (
    <div className="notice" data-tone={tone} role={role}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

/** Why something that the user asked for was not done. */
export function Refused({ error, reword }: { error: Error | null; reword?: (message: string) => string }) {
  if (!error) return null;
  return (
    <Notice tone="bad" icon={CircleAlert} role="alert">
      {reword ? reword(error.message) : error.message}
    </Notice>
  );
}

type Query<Data> = Pick<UseQueryResult<Data>, "data" | "error" | "failureReason"> & { refetch(): unknown };

/** Shows a query's data once there is some, and until then that it is loading, or why it has failed. */
export function Loaded<Data>(props: {
  query: Query<Data>;
  /** The stream that keeps the data fresh is down. */
  lost?: boolean;
  children: (data: Data) => ReactNode;
}) {
  const { data, refetch } = props.query;
  const error = props.query.error ?? props.query.failureReason;
  if (data === undefined) return error ? <Failure error={error} retry={refetch} /> : <Loading />;
  return (
    <>
      {props.children(data)}
      {(props.lost || error) && (
        <div className="notice lost" data-tone="warn" role="status">
          <Unplug />
          {error && !willPass(error) ? error.message : "Connection lost. Reconnecting…"}
        </div>
      )}
    </>
  );
}

function Failure({ error, retry }: { error: Error; retry: () => unknown }) {
  const status = error instanceof ServiceError ? error.status : undefined;
  if (status === 401) {
    return (
      <Empty title="This service is private">
        <p>Reading it needs a token.</p>
        <button type="button" onClick={() => signingIn.set({})}>
          Sign in
        </button>
      </Empty>
    );
  }
  return (
    <Empty title={status === 404 ? "Not found" : "This cannot be loaded"} alert>
      <p>
        {error.message} {willPass(error) && "The page keeps trying."}
      </p>
      {status !== 404 && !willPass(error) && (
        <button type="button" onClick={() => retry()}>
          Try again
        </button>
      )}
    </Empty>
  );
}
