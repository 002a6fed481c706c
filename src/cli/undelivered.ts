interface Send {
  id: string;
  channel: string;
  state: string;
  error: string | null;
}

const STATES: Record<string, string> = {
  pending: "the message is not sent yet",
  failed: "sending the message failed",
  uncertain: "it is uncertain whether the message was sent",
};

/** Why a message is not with its reader, and what happens next. */
export function undelivered({ id, channel, state, error }: Send): string | undefined {
  if (state === "delivered") return undefined;
  const next = state === "pending" ? "bf watch or bf update will send it" : `see bf queue ${id.slice(0, 8)}`;
  return `channel ${channel}: ${STATES[state] ?? `the message is ${state}`}${error ? `: ${error}` : ""}; ${next}`;
}
