import { inspectPath, watchRequest } from "@cubisect/intake";
import {
  type Alert,
  type AlertPage,
  branchOf,
  flagOf,
  InputError,
  JobOptions,
  type PointPage,
  parseWatchSettings,
  type Watch,
  type WatchList,
  type WatchPoint,
  type WatchUpdate,
} from "@cubisect/model";
import { printable } from "@cubisect/report";
import { Client } from "../client.ts";
import { withClientFiles } from "../job/client-files.ts";
import { withAbsolutePaths } from "../job/paths.ts";
import { alertLines, optionLines, pointTable, warningLines, watchLine, watchTable } from "./text.ts";

interface OutputOptions {
  server: string;
  json?: boolean;
}

const SHOWN_POINTS = 20;
const pathOf = (name: string) => `/api/v1/watches/${encodeURIComponent(name)}`;

export async function add(
  name: string,
  repro: string | undefined,
  given: Record<string, unknown>,
  options: OutputOptions & { follow: string; schedule?: string },
): Promise<void> {
  const settings = parseWatchSettings({ ...options, name });
  const inspection = await inspectPath(repro, given);
  const whole = await withClientFiles(given, inspection, Boolean(given.commits || branchOf(settings.follow)));
  const request = withAbsolutePaths(watchRequest(inspection, settings.follow, whole));
  for (const note of inspection.notes) console.error(printable(note));
  const watch = await new Client(options.server).json<Watch>("POST", "/api/v1/watches", {
    ...request,
    ...settings,
  });
  print(options, watch, [
    watchLine(watch),
    `Its first point is under way: see \`cubisect watch show ${name}\`.`,
  ]);
}

export async function change(
  name: string,
  repro: string | undefined,
  { reproducer: choice = 1, ...given }: Record<string, unknown>,
  options: OutputOptions & { follow?: string; schedule?: string; unset?: string },
): Promise<void> {
  const { follow, schedule, unset } = options;
  const reproducers = repro ? (await inspectPath(repro, given)).reproducers : [];
  const chosen = reproducers[Number(choice) - 1];
  if (repro && !chosen)
    throw new InputError(`${repro} has no such reproducer. \`cubisect inspect\` lists what it has.`);
  const changes = {
    ...withAbsolutePaths(await withClientFiles(given, { reproducers }, false)),
    ...Object.fromEntries((unset?.split(",") ?? []).map((flag) => [optionNamed(flag), null])),
    ...(chosen && { files: chosen.files, binaryFiles: chosen.binaryFiles ?? null }),
    follow,
    schedule,
  };
  if (Object.values(changes).every((value) => value === undefined))
    throw new InputError(
      "Say what to change: a reproducer, --follow, --schedule, --unset or an option of a job.",
    );
  await update(name, changes, options);
}

function optionNamed(flag: string): string {
  const name = Object.keys(JobOptions.shape).find(
    (one) => flagOf(one) === `--${flag.trim().replace(/^--/, "")}`,
  );
  if (name) return name;
  throw new InputError(`--unset ${flag}: there is no such option.`);
}

export async function list(options: OutputOptions): Promise<void> {
  const watches = await new Client(options.server).json<WatchList>("GET", "/api/v1/watches");
  const none = ["There are no watches. `cubisect watch add` saves one."];
  print(options, watches, watches.items.length > 0 ? watchTable(watches.items) : none);
}

export async function show(name: string, options: OutputOptions): Promise<void> {
  const client = new Client(options.server);
  const watch = await client.json<Watch>("GET", pathOf(name));
  const [points, open] = await Promise.all([
    client.json<PointPage>("GET", `${pathOf(name)}/points?limit=${SHOWN_POINTS}`),
    readAlerts(client, name, false),
  ]);
  print(options, { ...watch, points: points.items, alerts: open.items }, [
    watchLine(watch),
    ...optionLines(watch),
    ...warningLines(watch),
    "",
    ...pointTable(points.items.toReversed(), watch.metric),
    ...open.items.flatMap((alert) => ["", ...alertLines(alert, client)]),
  ]);
}

export async function run(name: string, options: OutputOptions): Promise<void> {
  const point = await new Client(options.server).json<WatchPoint>("POST", `${pathOf(name)}/run`);
  print(options, point, [`Point ${point.id} of ${name} is under way.`]);
}

export async function update(name: string, change: WatchUpdate, options: OutputOptions): Promise<void> {
  const watch = await new Client(options.server).json<Watch>("PATCH", pathOf(name), change);
  print(options, watch, [watchLine(watch), ...optionLines(watch)]);
}

export async function remove(name: string, options: OutputOptions): Promise<void> {
  await new Client(options.server).json("DELETE", pathOf(name));
  print(options, { name }, [`The watch ${name} is removed.`]);
}

export async function alerts(
  name: string | undefined,
  options: OutputOptions & { all?: boolean },
): Promise<void> {
  const client = new Client(options.server);
  // A misspelt name must not read as "no alerts".
  if (name) await client.json("GET", pathOf(name));
  const page = await readAlerts(client, name, options.all);
  const lines = page.items.flatMap((alert) => alertLines(alert, client));
  print(options, page, lines.length > 0 ? lines : [`There are no ${options.all ? "" : "open "}alerts.`]);
}

export async function acknowledge(id: string, options: OutputOptions): Promise<void> {
  if (!/^\d+$/.test(id))
    throw new InputError(`"${id}" is not an alert's number. \`cubisect watch alerts\` lists them.`);
  const client = new Client(options.server);
  const alert = await client.json<Alert>("POST", `/api/v1/alerts/${id}/acknowledge`);
  print(options, alert, alertLines(alert, client));
}

function readAlerts(client: Client, watch: string | undefined, all = false): Promise<AlertPage> {
  const query = new URLSearchParams({ ...(watch && { watch }), ...(!all && { acknowledged: "false" }) });
  return client.json("GET", `/api/v1/alerts?${query}`);
}

function print({ json }: OutputOptions, value: object, lines: string[]): void {
  console.log(json ? JSON.stringify(value, null, 2) : printable(lines.join("\n")));
}
