import { withoutTerminalRemedy } from "../queue/faults.ts";

// Shared by the server and the page, so it may import nothing of Node's.

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Errors start in lower case and end without a full stop. A name such as `bf` keeps its spelling. */
export function sentence(text: string): string {
  const trimmed = text.trim();
  const startsWithName = /^(bf\b|\S*[./_:\d-]\S)/.test(trimmed);
  const start = startsWithName ? trimmed : capitalised(trimmed);
  return /[.?!…]$/.test(start) ? start : `${start}.`;
}

/** Leaves out the command that resolves it, since the page has buttons, and the log's name where its lines are shown. */
export function errorSentence(error: string, showsLastLines: boolean): string {
  const cause = withoutTerminalRemedy(error);
  return sentence(showsLastLines ? cause.replace(/; see logs\/\S+$/, "") : cause);
}
