import { withoutTerminalRemedy } from "../queue/faults.ts";
import type { itemReport } from "../runtime/reports/questions.ts";
import { isObject } from "../system/json.ts";
import { oneLine } from "../system/text.ts";
import { localTime, paragraphs, table } from "./output.ts";
import { showQuestion } from "./queue-text.ts";

// What `bf queue ID` shows on a terminal.

type Detail = ReturnType<typeof itemReport>;

/** The fields that get a section each, in this order. */
const TEXTS = ["message", "input", "prompt", "output", "harness_error", "text"];
const SHOWN_LAST = ["error", "advice", "question", "waits_for"];

/** What the person must decide comes last, where a long prompt does not push it off the screen. */
export function showDetail(detail: Detail): string {
  const fields: Record<string, unknown> = { ...detail, ...readableFields(detail) };
  const facts = Object.entries(fields).filter(([name]) => !TEXTS.includes(name) && !SHOWN_LAST.includes(name));
  return paragraphs(
    table(facts.flatMap(([name, value]) => rowsOf(name, value))),
    ...TEXTS.map((name) => sectionOf(name, fields[name])),
    showTrouble(detail),
    showQuestion(detail),
  );
}

function readableFields(detail: Detail) {
  const times = { created: localTime(detail.created), updated: localTime(detail.updated) };
  if (!("assistant" in detail)) return times;
  const { state, waits_for, window, message, deliveries } = detail;
  const { text, time, ...from } = message ?? {};
  const [start, end] = [window.start, window.end].map(localTime);
  return {
    ...times,
    state: waits_for ? "waiting for an answer" : state,
    window: start !== end && `${start} to ${end}`,
    message: text,
    from: time && { ...from, time: localTime(time) },
    deliveries: deliveries.map((send) => `${send.id.slice(0, 8)} on ${send.channel}: ${send.state}`),
  };
}

/** A list gets a row for each of its items, and an empty field gets none. */
function rowsOf(name: string, value: unknown): string[][] {
  const lines = [value].flat().map(inWords).filter(Boolean);
  return lines.map((line, index) => [index === 0 ? name.replaceAll("_", " ") : "", line]);
}

function inWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(inWords).join("; ");
  if (!isObject(value)) return value === false ? "" : oneLine(String(value ?? ""));
  const members = Object.entries(value).map(([name, member]) => [name, inWords(member)]);
  return members.flatMap(([name, words]) => (words ? [`${name}: ${words}`] : [])).join(", ");
}

function sectionOf(name: string, value: unknown): string {
  const text = typeof value === "string" ? value.trimEnd() : inWords(value);
  return text && `── ${name.replaceAll("_", " ")} ──\n${text}`;
}

function showTrouble({ id, error, advice }: Detail): string {
  if (!advice) return error ? `Error: ${error}` : "";
  const choice = (flag: string, effect: string) => `bf queue ${id.slice(0, 8)} --${flag}\n  ${effect}`;
  return paragraphs(
    `${advice.happened}\nError: ${withoutTerminalRemedy(error)}`,
    `${choice("retry", advice.retry)}\n${choice("cancel", advice.cancel)}`,
  );
}
