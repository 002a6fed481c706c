import { ownStretches } from "../../preferences/trust.ts";

/** Telegram adds `@bot` to the name. */
const COMMAND_LINE = /^\/(\w+)(?:@\w+)?(?:[ \t]+(.{1,200}))?$/;
/** What a tap in Telegram sends for a command with an id. */
const JOINED_ID = /^\/(retry|skip|stop)_([\da-f]{8})(?:@\w+)?$/;
/** An answer may be long, and have several lines. Words below a yes must not be overlooked. */
const ANSWER = /^\/(answer|allow|always|deny)(?:@\w+)?\s+(.+)$/is;

/** The name and words of a message that has the form of a command. What a mail quotes below it does not count. */
export function parseCommand(text: string): { name: string; words: string } | undefined {
  if (!text.trimStart().startsWith("/")) return undefined;
  const line = ownStretches(text).join("").trim();
  const match = ANSWER.exec(aboveQuotation(text)) ?? JOINED_ID.exec(line) ?? COMMAND_LINE.exec(line);
  const [, name, words = ""] = match ?? [];
  return name ? { name: name.toLowerCase(), words } : undefined;
}

/** Unlike `ownStretches`, it keeps the code blocks and the like that an answer may hold. */
function aboveQuotation(text: string): string {
  const lines = text.trim().split("\n");
  const last = lines.findLastIndex((line) => /^\s*[^\s>]/.test(line));
  return lines.slice(0, last + 1).join("\n");
}
