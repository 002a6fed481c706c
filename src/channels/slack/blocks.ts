import { oneLine } from "../../system/text.ts";
import { quoted } from "../text.ts";

// Slack's markup and Block Kit as text for an agent. Slack keeps adding kinds of block, so one that is not known here
// is read by the fields in which the known ones keep their words.

type Block = Record<string, unknown>;

const WORDED_FIELDS = `title rich_text_title subtitle label caption text body description details output alt_text
  fields elements child_blocks tasks rows items block blocks message`.split(/\s+/);
const DEEPEST = 32;

/** Code and links are matched first, since a tilde means nothing in them. */
const STRIKE = /```[\s\S]*?```|`[^`\n]*`|<[^<>]*>|(?<![\p{L}\p{N}~])~(?=\S)([^~\n]+)(?<=\S)~(?![\p{L}\p{N}~])/gu;

const isBlock = (value: unknown): value is Block => typeof value === "object" && value !== null;
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const stringOf = (value: unknown) => (typeof value === "string" || typeof value === "number" ? String(value) : "");

export function plainText(mrkdwn: string): string {
  return mrkdwn
    .replace(STRIKE, (match, struck) => (struck ? `~~${struck}~~` : match))
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_all, target, label) => spelledOut(target, label))
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&");
}

export function spelledOut(target: string, label: string | undefined): string {
  if (target.startsWith("!")) return label || `@${target.slice(1)}`;
  if (/^[@#]/.test(target)) return label ? `${target[0]}${label}` : target;
  if (!label) return target;
  // Slack links a bare domain or mail address by itself.
  return target.replace(/^\w+:(\/\/)?/, "") === label || target === label ? label : `[${label}](${target})`;
}

/** Separates what a person typed, which a message's `text` repeats, from the blocks that it leaves out. */
export function partBlocks(blocks: unknown[]): { typed: unknown[]; others: unknown[] } {
  const parts = blocks.flatMap((block) => (isBlock(block) && block.type === "rich_text" ? block.elements : block));
  const isTyped = (part: unknown) => isBlock(part) && stringOf(part.type).startsWith("rich_text_");
  return { typed: parts.filter(isTyped), others: parts.filter((part) => !isTyped(part)) };
}

export function blockText(block: unknown, depth = 0): string {
  if (!isBlock(block) || depth > DEEPEST) return stringOf(block);
  const inner = (value: unknown) => blockText(value, depth + 1);
  const lines = (values: unknown[]) => values.map(inner).filter(Boolean).join("\n");
  if (Array.isArray(block)) return lines(block);
  const run = () => listOf(block.elements).map(spanText).join("").trimEnd();
  switch (block.type) {
    case "mrkdwn":
      return plainText(stringOf(block.text));
    case "raw_number":
      return stringOf(block.text ?? block.value);
    case "rich_text_section":
      return run();
    case "rich_text_quote":
      return quoted(run());
    case "rich_text_preformatted":
      return `\`\`\`\n${run()}\n\`\`\``;
    case "rich_text_list":
      return listText(listOf(block.elements).map(inner), block.style === "ordered");
    case "table":
    case "data_table":
      return lines([block.caption, tableText(listOf(block.rows).map((row) => listOf(row).map(inner)))]);
    case "actions":
      return lines(listOf(block.elements).filter((element) => isBlock(element) && element.url));
    case "button":
      return block.url ? spelledOut(stringOf(block.url), inner(block.text)) : "";
    default:
      return lines(WORDED_FIELDS.map((field) => block[field]));
  }
}

function listText(items: string[], isOrdered: boolean): string {
  return items.map((item, index) => `${isOrdered ? `${index + 1}.` : "-"} ${item}`).join("\n");
}

function tableText(rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => oneLine(cell).replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.map(line).join("\n");
}

function spanText(span: unknown): string {
  if (!isBlock(span)) return "";
  const words = spanWords(span);
  return isBlock(span.style) && span.style.strike ? `~~${words}~~` : words;
}

function spanWords({ type, text, url, name, fallback, value, ...ids }: Block): string {
  if (type === "emoji") return `:${stringOf(name)}:`;
  if (type === "channel") return `#${stringOf(ids.channel_id)}`;
  const mentioned = stringOf(ids.user_id ?? ids.usergroup_id ?? ids.range);
  if (mentioned) return `@${mentioned}`;
  const words = stringOf(text ?? fallback ?? value);
  return url ? spelledOut(stringOf(url), words) : words;
}
