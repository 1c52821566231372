import { QueryClient } from "@tanstack/react-query";
import { fetchJson, willPass } from "./request.ts";

/** A query's key is its path under /api/v1, in parts: `["jobs", id]`. */
export const cache = new QueryClient({
  defaultOptions: {
    queries: {
      queryFn: ({ queryKey, signal }) => fetchJson(`/${queryKey.join("/")}`, { signal }),
      // The service may be on this very machine, whatever the browser thinks of the network.
      networkMode: "always",
      retry: (_, error) => willPass(error),
      retryDelay: (failures) => Math.min(500 * 2 ** failures, 5000),
    },
    mutations: { networkMode: "always" },
  },
});
