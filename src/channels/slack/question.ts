import type { KnownBlock } from "@slack/web-api";
import type { MarkedToken } from "marked";
import type { Outgoing } from "../../queue/message.ts";
import { shorten } from "../../system/text.ts";
import { cutText } from "../markdown/cut.ts";
import { parseMarkdown } from "../markdown/parse.ts";
import { mrkdwnOf } from "./mrkdwn.ts";

// A question goes out as blocks: only they have buttons, and only they show code without reading anything into it.

const LONGEST_SECTION = 3000;
const LONGEST_LABEL = 75;
const MOST_BUTTONS = 25;
const HOW_TO_TYPE = "To type a command, put a space before its slash.";

export function questionBlocks({ text, buttons }: Outgoing): KnownBlock[] {
  return [...parseMarkdown(text).flatMap(blocksOf), ...(buttons ? controlsOf(buttons) : [])];
}

function blocksOf(token: MarkedToken): KnownBlock[] {
  if (token.type === "code" && token.text) {
    const code = { type: "rich_text_preformatted" as const, elements: [{ type: "text" as const, text: token.text }] };
    return [{ type: "rich_text", elements: [code] }];
  }
  // Unless it is verbatim, Slack makes a mention of a bare @here.
  return cutText(mrkdwnOf([token]), ({ length }) => length <= LONGEST_SECTION).map((text) => ({
    type: "section",
    text: { type: "mrkdwn", text, verbatim: true },
  }));
}

function controlsOf(buttons: NonNullable<Outgoing["buttons"]>): KnownBlock[] {
  const elements = buttons.slice(0, MOST_BUTTONS).map(({ label, command }) => ({
    type: "button" as const,
    action_id: command,
    value: command,
    text: { type: "plain_text" as const, text: shorten(label, LONGEST_LABEL), emoji: false },
  }));
  const row: KnownBlock = { type: "actions", elements };
  const hint: KnownBlock = {
    type: "context",
    elements: [{ type: "plain_text", text: HOW_TO_TYPE }],
  };
  return elements.length > 0 ? [row, hint] : [hint];
}
