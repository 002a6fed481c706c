import type { OverviewRow } from "../../runtime/service/overview.ts";
import { oneLine, printable, shorten } from "../../system/text.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../system/time.ts";
import { table } from "../output.ts";
import { type Style, styled } from "../style.ts";

interface View {
  header: string;
  addresses: string[];
  rows: OverviewRow[];
  selected: number;
  message: string;
  isAlarming: boolean;
  now: number;
}

interface Size {
  columns: number;
  rows: number;
}

const KEYS = "↑↓ select  n run now  r retry  c cancel  p pause  q quit";
const BAD_STATES = ["failed", "uncertain", "down", "unknown"];
const NAME_WIDTH = 20;

/** The lines of the screen. There are exactly as many as it is high, and none is wider than it. */
export function frame(view: View, size: Size): string[] {
  const paint = (text: string, style?: Style) => {
    const fitted = shorten(printable(text), size.columns);
    return style ? styled(style, fitted) : fitted;
  };
  const isRoomy = size.rows >= 14;
  const detail = isRoomy ? wrap(detailOf(view.rows[view.selected]), size.columns, 3) : [];
  const message = wrap(view.message, size.columns, isRoomy ? 3 : 1);
  const bottom = [
    ...detail.map((line) => paint(line)),
    ...message.map((line) => paint(line, view.isAlarming ? "yellow" : "bold")),
    paint(KEYS, "dim"),
  ];
  const top = [
    paint(view.header, "bold"),
    ...view.addresses.flatMap((line) => wrap(line, size.columns, 2).filter(Boolean)).map((line) => paint(line)),
    ...(isRoomy ? [""] : []),
  ];
  const height = Math.max(0, size.rows - top.length - bottom.length);
  const body = listOf(view, height - Number(isRoomy)).map(({ text, style }) => paint(text, style));
  const padding = Array<string>(Math.max(0, height - body.length)).fill("");
  return [...top, ...body, ...padding, ...bottom].slice(0, size.rows);
}

/** The table, scrolled so that the selected row shows. */
function listOf({ rows, selected, now }: View, height: number): { text: string; style?: Style }[] {
  if (rows.length === 0) return [{ text: "bf.yaml declares nothing to run yet." }];
  const cells = rows.map((row) => [
    shorten(row.name, NAME_WIDTH),
    row.kind,
    row.state,
    row.last === undefined ? "" : `${span(now - row.last)} ago`,
    describeNext(row.next, now),
    oneLine(row.detail),
  ]);
  const [heading, ...lines] = table([["NAME", "KIND", "STATE", "LAST", "NEXT"], ...cells]).split("\n");
  const room = Math.max(1, height - 1);
  const first = Math.max(0, Math.min(selected - Math.floor(room / 2), rows.length - room));
  const position = rows.length > room ? `  (${selected + 1} of ${rows.length})` : "";
  const listed = rows.map((row, index) => ({
    text: `${index === selected ? ">" : " "} ${lines[index]}`,
    style: styleOf(row),
  }));
  return [{ text: `  ${heading}${position}`, style: "dim" }, ...listed.slice(first, first + room)];
}

function styleOf({ state }: OverviewRow): Style | undefined {
  if (BAD_STATES.includes(state)) return "red";
  if (state === "asking") return "yellow";
  return state === "running" ? "green" : undefined;
}

function detailOf(row: OverviewRow | undefined): string {
  if (!row?.detail) return "";
  return `${row.name}${row.item ? `, ${row.item.slice(0, 8)}` : ""}: ${row.detail}`;
}

function describeNext(next: number | undefined, now: number): string {
  if (next === undefined || !Number.isFinite(next)) return "";
  return next <= now ? "due" : `in ${span(next - now)}`;
}

function span(ms: number): string {
  if (ms >= 2 * DAY) return `${Math.round(ms / DAY)}d`;
  if (ms >= 1.5 * HOUR) return `${Math.round(ms / HOUR)}h`;
  return ms >= MINUTE ? `${Math.round(ms / MINUTE)}m` : `${Math.max(0, Math.round(ms / SECOND))}s`;
}

/** Breaks text between words. The last line takes all that is left. */
function wrap(text: string, width: number, most: number): string[] {
  const lines: string[] = [];
  let rest = oneLine(text);
  while (rest.length > width && lines.length < most - 1) {
    const space = rest.lastIndexOf(" ", width);
    const end = space > 0 ? space : width;
    lines.push(rest.slice(0, end));
    rest = rest.slice(end).trimStart();
  }
  return [...lines, rest];
}
