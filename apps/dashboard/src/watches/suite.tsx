import type { SuiteHistory } from "@cubisect/model";
import { formatMetric, formatRatio, plural } from "@cubisect/wording";
import { useQuery } from "@tanstack/react-query";
import { Sparkline } from "../charts/sparkline.tsx";
import { Panel, Scroll } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";

/** Every benchmark of a watched suite over its latest points. */
export function Suite({ name }: { name: string }) {
  const query = useQuery<SuiteHistory>({ queryKey: ["watches", name, "suite"], refetchInterval: 15_000 });
  return (
    <Loaded query={query}>{(history) => history.benchmarks.length > 0 && <SuiteTable {...history} />}</Loaded>
  );
}

function SuiteTable({ points, benchmarks }: SuiteHistory) {
  return (
    <Panel
      title="Suite"
      detail={`${plural(benchmarks.length, "benchmark")} over ${plural(points.length, "point")}`}
    >
      <Scroll label="Benchmarks">
        <table className="list fitted figures">
          <thead>
            <tr>
              <th>Benchmark</th>
              <th>History</th>
              <th className="number">Latest</th>
              <th className="number">Moved</th>
            </tr>
          </thead>
          <tbody>
            {benchmarks.map(({ metric, unit, values, ratio }) => {
              const latest = values.at(-1) ?? null;
              return (
                <tr key={metric}>
                  <th scope="row" className="clips mono" title={metric}>
                    {metric}
                  </th>
                  <td>
                    <Sparkline
                      points={values.map((value, id) => ({
                        id,
                        value,
                        outcome: value === null ? "untestable" : "pass",
                      }))}
                    />
                  </td>
                  <td className="number">
                    {latest === null ? "missing" : formatMetric(latest, metric, unit)}
                  </td>
                  <td className="number">{ratio !== null && formatRatio(ratio)}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </Scroll>
    </Panel>
  );
}
