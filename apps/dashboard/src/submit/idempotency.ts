import { useKept } from "../ui/kept.ts";

/** Gives the Idempotency-Key for a body. The same body from the same form gets the same key, and so makes one job. */
export function useIdempotencyKey(): (body: object) => string {
  // `crypto.randomUUID` and `crypto.subtle` exist only over HTTPS.
  const [form] = useKept("form", () => crypto.getRandomValues(new Uint32Array(4)).join("-"));
  return (body) => `${form}-${checksumOf(JSON.stringify(body))}`;
}

/** FNV-1a. Where two bodies collide, the service refuses the second, so no wrong job is shown. */
function checksumOf(text: string): number {
  let sum = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193);
  return sum >>> 0;
}
