import { COMPARISON_COLUMNS, type ComparisonRow, plural } from "@cubisect/wording";
import { Panel, Scroll } from "../ui/page.tsx";
import { Status, VERDICTS } from "../ui/status.tsx";

export function Comparisons({ rows }: { rows: ComparisonRow[] }) {
  if (rows.length === 0) return null;
  const isFigure = (column: number) => column > 0 && column < COMPARISON_COLUMNS.length - 1;
  return (
    <Panel title="Comparison" detail={plural(rows.length, "benchmark")}>
      <Scroll label="Benchmarks">
        <table className="list fitted figures">
          <thead>
            <tr>
              {COMPARISON_COLUMNS.map((title, column) => (
                <th key={title} className={isFigure(column) ? "number" : undefined}>
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ kind, metric, figures, result }) => (
              <tr key={metric}>
                <th scope="row" className="clips mono" title={metric}>
                  {metric}
                </th>
                {figures.map((figure, column) => (
                  <td key={column} className="number">
                    {figure}
                  </td>
                ))}
                <td>
                  <Status look={VERDICTS[kind]}>{result}</Status>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
    </Panel>
  );
}
