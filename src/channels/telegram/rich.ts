import type { RichBlock, RichBlockListItem, RichText } from "grammy/types";
import { formatTime, SECOND } from "../../system/time.ts";
import { lines, quoted, struck } from "../text.ts";

// A message from Telegram's rich editor has blocks in place of `text`.

/** Every block and span in it, at any depth. */
export function richParts(value: unknown): Partial<RichBlock | Exclude<RichText, string | unknown[]>>[] {
  if (typeof value !== "object" || value === null) return [];
  const inner = Object.values(value).flatMap(richParts);
  return "type" in value ? [value as RichBlock, ...inner] : inner;
}

export function blocksText(blocks: RichBlock[], separator = "\n\n"): string {
  return blocks.map(blockText).filter(Boolean).join(separator);
}

function blockText(block: RichBlock): string {
  switch (block.type) {
    case "heading":
      return `${"#".repeat(block.size ?? 1)} ${spanText(block.text)}`;
    case "divider":
      return "---";
    case "mathematical_expression":
      return `$$${block.expression}$$`;
    case "list":
      return block.items.map(itemText).join("\n");
    case "table": {
      const rows = block.cells.map((row) => `| ${row.map(({ text }) => spanText(text)).join(" | ")} |`);
      return lines([spanText(block.caption), ...rows]);
    }
    case "buttons":
      return lines(block.buttons.map((button) => spanText({ type: "button", button })));
    case "pre":
    case "blockquote":
    case "expandable_blockquote":
    case "pullquote":
      return quoted(contentOf(block));
    default:
      return contentOf(block);
  }
}

/** By the members that blocks share, so that a new kind keeps its words too. */
function contentOf(block: RichBlock): string {
  const caption = "caption" in block && block.type !== "table" ? block.caption : undefined;
  return lines([
    "summary" in block ? spanText(block.summary) : "",
    "text" in block ? spanText(block.text) : "",
    "blocks" in block ? blocksText(block.blocks) : "",
    "credit" in block ? spanText(block.credit) : "",
    spanText(caption?.text),
    spanText(caption?.credit),
  ]);
}

function itemText({ label, blocks, has_checkbox, is_checked }: RichBlockListItem): string {
  const box = has_checkbox ? `[${is_checked ? "x" : " "}] ` : "";
  const text = blocksText(blocks, "\n").replaceAll("\n", "\n  ");
  // A quote must keep the start of its line.
  return `${label || "-"} ${box}${text.startsWith(">") ? "\n  " : ""}${text}`;
}

function spanText(span: RichText | undefined): string {
  if (span === undefined || typeof span === "string") return span ?? "";
  if (Array.isArray(span)) return span.map(spanText).join("");
  switch (span.type) {
    case "strikethrough":
      return struck(spanText(span.text));
    case "url":
      return withTarget(span.text, span.url);
    case "email_address":
      return withTarget(span.text, span.email_address);
    case "phone_number":
      return withTarget(span.text, span.phone_number);
    case "date_time":
      return withTarget(span.text, formatTime(span.unix_time * SECOND));
    case "button":
      return withTarget(span.button.text, "url" in span.button ? span.button.url : undefined);
    case "custom_emoji":
      return span.alternative_text;
    case "mathematical_expression":
      return `$${span.expression}$`;
    case "superscript":
      return `^(${spanText(span.text)})`;
    default:
      return "text" in span ? spanText(span.text) : "";
  }
}

function withTarget(span: RichText, target: string | undefined): string {
  const text = spanText(span);
  return target && target !== text ? `${text} (${target})` : text;
}
