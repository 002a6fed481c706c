// To show that something is not tried again, a test needs to know that its time has come and gone.

/** A channel whose stream fails at once, and so is retried after the ordinary pauses. */
export const witness = { send: { command: ["false"] }, stream: { command: ["false"] } };

/** Waits until a stream that has already failed would have been retried, had its failure been an ordinary one. */
export function outlastRetry(watch) {
  const retry = { event: "stream", channel: "witness", state: "connecting" };
  return watch.event(retry, Math.max(watch.events(retry).length, 1) + 2);
}
