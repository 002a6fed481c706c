import { SECOND } from "../../system/time.ts";

const GRACE = SECOND;

/** Makes a call that gets a moment to finish once the process is to end. A send that is cut off needs a person. */
export async function withGrace<T>(stopping: AbortSignal, call: (cutOff: AbortSignal) => Promise<T>): Promise<T> {
  const cutOff = new AbortController();
  const cutOffSoon = () => setTimeout(() => cutOff.abort(), GRACE).unref();
  stopping.addEventListener("abort", cutOffSoon);
  if (stopping.aborted) cutOffSoon();
  try {
    return await call(cutOff.signal);
  } finally {
    stopping.removeEventListener("abort", cutOffSoon);
  }
}
