/** All that the sender did not write is `> ` lines, which teach nothing and command nothing. */
export function quoted(text: string): string {
  if (text === "") return "";
  return text.replace(/\r\n|[\r\u2028\u2029]/g, "\n").replace(/^/gm, "> ");
}

export function struck(text: string): string {
  return text.replace(/\S(?:.*\S)?/g, "~~$&~~");
}
