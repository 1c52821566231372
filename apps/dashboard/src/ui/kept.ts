import { useEffect, useState } from "react";

/** Like `useState`, for JSON that outlasts a reload of this tab at this address. */
export function useKept<Value>(name: string, initial: Value | (() => Value)) {
  const [key] = useState(`${name} ${location.pathname}${location.search}`);
  const [value, setValue] = useState<Value>(() => {
    const kept = sessionStorage.getItem(key);
    if (kept !== null) return JSON.parse(kept);
    return initial instanceof Function ? initial() : initial;
  });
  useEffect(() => {
    // It is stored only while the page is away, so a form that was sent or left starts empty the next time.
    sessionStorage.removeItem(key);
    const keep = () => {
      try {
        sessionStorage.setItem(key, JSON.stringify(value));
      } catch {
        // Files of several megabytes are more than a tab may store.
      }
    };
    addEventListener("pagehide", keep);
    return () => removeEventListener("pagehide", keep);
  }, [key, value]);
  return [value, setValue] as const;
}
