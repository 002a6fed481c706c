import { type Pair, stringify } from "yaml";
import type { ToolUse } from "../../queue/questions.ts";

// A tool call as exact text, for a person to approve and for a grant to be compared with.

const TARGETS = ["command", "file_path", "url"];
const HIDDEN = /[^\P{C}\n]|[^\P{Z} ]|[\p{Default_Ignorable_Code_Point}\u2800⟨]/gu;

/** Shows each character that would be invisible, or would reorder its neighbours, by its number. */
export function spellOut(text: string): string {
  const numberOf = (character: string) => character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return text.replace(HIDDEN, (character) => `⟨U+${numberOf(character)}⟩`);
}

/** Leaves out the arguments that do not change what a call does, since a model words them anew each time. */
export function essenceOf({ name, args }: ToolUse): ToolUse {
  const { description: _description, timeout: _timeout, ...rest } = args;
  return { name, args: name === "Bash" ? rest : args };
}

export function callText(call: ToolUse): string {
  const { command, ...others } = essenceOf(call).args;
  if (typeof command === "string" && Object.keys(others).length === 0) return command;
  return stringify(essenceOf(call).args, {
    lineWidth: 0,
    sortMapEntries: targetFirst,
    blockQuote: "literal",
  }).trimEnd();
}

/** What a call acts on comes first. The rest is sorted, so that the model's order makes no difference to a grant. */
function targetFirst(a: Pair, b: Pair): number {
  const rank = ({ key }: Pair) => `${TARGETS.includes(String(key)) ? 0 : 1}${key}`;
  return rank(a) < rank(b) ? -1 : 1;
}
