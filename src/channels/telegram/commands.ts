const COMMAND_AND_ID = /(?<![\w/])(\/(?:retry|skip|stop)) ([\da-f]{8})\b/g;

/**
 * Telegram links a command up to its first space, and a tap sends only that much. Joined by an underscore, as in
 * `/stop_3f9a61c2`, the id is sent too, so the tap cannot apply to anything else.
 */
export function withTappableIds(text: string): string {
  return text.replace(COMMAND_AND_ID, "$1_$2");
}
