interface Send {
  id: string;
  channel: string;
  state: string;
  error: string | null;
}

/** Why a message is not with its reader, and what happens next. */
export function undelivered({ id, channel, state, error }: Send): string | undefined {
  if (state === "delivered") return undefined;
  const next = state === "pending" ? "bf watch or bf update will send it" : `inspect bf queue ${id.slice(0, 8)}`;
  return `channel ${channel}: the delivery is ${state}${error ? `: ${error}` : ""}; ${next}`;
}
