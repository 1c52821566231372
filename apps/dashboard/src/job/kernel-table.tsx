import { formatBytes, formatRatio, formatSeconds } from "@cubisect/wording";
import { Candidate, FromTo } from "../ui/names.tsx";
import { Scroll } from "../ui/page.tsx";

const COLUMNS = [
  { key: "launches", title: "Launches", format: String },
  { key: "seconds", title: "Time", format: formatSeconds },
  { key: "registers", title: "Registers", format: String },
  { key: "spillBytes", title: "Spills", format: formatBytes },
] as const;

/** A value that one trial measured, or the values on the two sides of a step. */
type Figure = number | { from: number; to: number };
type Row = { name: string; at?: string } & Partial<Record<(typeof COLUMNS)[number]["key"], Figure>>;

export function KernelTable({ kernels }: { kernels: Row[] }) {
  const columns = COLUMNS.filter(({ key }) => kernels.some((kernel) => kernel[key] !== undefined));
  return (
    <Scroll label="Kernels">
      <table className="list fitted figures">
        <thead>
          <tr>
            {kernels[0]?.at && <th>Step</th>}
            <th>Kernel</th>
            {columns.map(({ title }) => (
              <th key={title} className="number">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {kernels.map((kernel, index) => (
            <tr key={index}>
              {kernel.at && (
                <td className="clips">
                  <Candidate id={kernel.at} />
                </td>
              )}
              <th scope="row" className="clips mono" title={kernel.name}>
                {kernel.name}
              </th>
              {columns.map(({ key, format }) => (
                <td key={key} className="number">
                  <Shown figure={kernel[key]} format={format} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroll>
  );
}

function Shown({ figure, format }: { figure?: Figure; format: (value: number) => string }) {
  if (figure === undefined) return null;
  if (typeof figure === "number") return format(figure);
  const { from, to } = figure;
  if (format(from) === format(to)) return <span className="muted">{format(to)}</span>;
  return (
    <>
      <FromTo from={format(from)} to={format(to)} />
      {from > 0 && <strong className="ratio">{formatRatio(to / from)}</strong>}
    </>
  );
}
