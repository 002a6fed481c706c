import { isObject, parseObject } from "../../system/json.ts";
import { oneLine } from "../../system/text.ts";
import { parseVaultTime, vaultTime } from "./fields.ts";

// An event as a line of JSONL, and as a block of Markdown.

export interface LogEvent {
  time: number;
  /** One of Open Second Brain's, which drops any other. */
  kind: string;
  payload: Record<string, string | string[] | undefined>;
}

export function parseLogLine(line: string): LogEvent | undefined {
  const { ts, kind, payload } = parseObject(line) ?? {};
  const time = typeof ts === "string" ? parseVaultTime(ts) : undefined;
  if (time === undefined || typeof kind !== "string" || !isObject(payload)) return undefined;
  const asText = (value: unknown) => (Array.isArray(value) ? value.map(textOf) : textOf(value));
  const members = Object.entries(payload).filter(([, value]) => value !== null);
  return { time, kind, payload: Object.fromEntries(members.map(([key, value]) => [key, asText(value)])) };
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function parseMarkdownLog(text: string, day: string): LogEvent[] {
  return text.split(/^(?=## )/m).flatMap((block) => {
    const [, clock, kind] = /^## (\d\d:\d\d:\d\d(?:\.\d+)?)Z [—–-] (\S+)/.exec(block) ?? [];
    const time = parseVaultTime(`${day}T${clock}Z`);
    return time === undefined || !kind ? [] : [{ time, kind, payload: parseBullets(block) }];
  });
}

function parseBullets(block: string): LogEvent["payload"] {
  const members = block.split(/^(?=[-*] )/m).flatMap((bullet) => {
    const [, key, rest = ""] = /^[-*] ([\w-]+):(.*)/s.exec(bullet) ?? [];
    const items = /^[ \t]*\n\s+[-*] /.test(rest) && rest.split(/^[ \t]+[-*] /m).slice(1);
    return key ? [[key, items ? items.map(oneLine) : oneLine(rest.split("\n\n")[0] ?? "")]] : [];
  });
  return Object.fromEntries(members);
}

export function headingOf(day: string): string {
  return `---\nkind: brain-log\ndate: ${day}\ntags: [brain, brain/log]\n---\n\n# Brain log — ${day}\n`;
}

function membersOf({ payload }: LogEvent) {
  return Object.entries(payload).flatMap(([key, value]) => (value?.length ? [[key, value] as const] : []));
}

export function wholeSecond(time: number): number {
  return Math.floor(time / 1000) * 1000;
}

export function formatLogLine(event: LogEvent): string {
  const payload = Object.fromEntries(membersOf(event));
  return `${JSON.stringify({ ts: vaultTime(wholeSecond(event.time)), kind: event.kind, payload })}\n`;
}

/** A value is one line, so that no text can pass for a heading or a bullet of its own. */
export function formatLogBlock(event: LogEvent): string {
  const flat = (text: string) => oneLine(text.replace(/\p{Cc}/gu, " "));
  const bullets = membersOf(event).map(([key, value]) =>
    Array.isArray(value)
      ? `- ${key}:\n${value.map((item) => `  - ${flat(item)}\n`).join("")}`
      : `- ${key}: ${flat(value)}\n`,
  );
  return `\n## ${vaultTime(wholeSecond(event.time)).slice(11)} — ${event.kind}\n${bullets.join("")}`;
}

export function describeLogEvent({ time, kind, payload }: LogEvent) {
  return { timestamp: vaultTime(time), event_type: kind, body: payload };
}
