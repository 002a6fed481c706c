import { KIB, oneLine } from "../system/text.ts";
import { outlookOf } from "./outlook.ts";
import type { Vault } from "./vault.ts";

const MAX_BYTES = 4 * KIB;

const RULES = "The owner's preferences. Follow them, and list under `applied` each one that shaped your answer:";
const PENDING =
  "Topics that are not yet rules. Do not apply them; reuse the topic when feedback is about the same thing:";
const HOW_TO_REPORT = `If the owner's own message just now states or corrects a lasting preference about your work, add it to \`feedback\`, quoting their exact words. Otherwise leave \`feedback\` empty.`;

/** What a prompt says about the owner's taste, within 4 KiB, and the ids of the rules that it holds. */
export function guidanceOf(vault: Vault, now: number): { text: string; rules: string[] } {
  const { rules, pending } = outlookOf(vault, now);
  let room = MAX_BYTES - Buffer.byteLength([RULES, PENDING, HOW_TO_REPORT].join("\n\n"));
  function fits({ line }: { line: string }): boolean {
    const size = Buffer.byteLength(line) + 1;
    if (size > room) return false;
    room -= size;
    return true;
  }
  const shown = rules
    .filter(({ status }) => status !== "quarantine")
    .map(({ id, topic, scope, status, principle }) => {
      const facts = [`topic ${topic}`, scope && `for ${scope}`, status === "unconfirmed" && "on trial"].filter(Boolean);
      return { id, line: oneLine(`- ${id} (${facts.join(", ")}): ${principle}`) };
    })
    .filter(fits);
  const open = pending.map(({ topic, principle }) => ({ line: oneLine(`- ${topic}: ${principle}`) })).filter(fits);
  const list = (heading: string, items: { line: string }[]) =>
    items.length > 0 ? [[heading, ...items.map(({ line }) => line)].join("\n")] : [];
  return {
    text: [...list(RULES, shown), ...list(PENDING, open), HOW_TO_REPORT].join("\n\n"),
    rules: shown.map(({ id }) => id),
  };
}
