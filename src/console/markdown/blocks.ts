import type { Token, TokenizerExtension, TokenizerThis } from "marked";
import { capitalised } from "../sentences.ts";

// The blocks that Obsidian adds.

const CALLOUT = /^ {0,3}> ?\[!([^\]|\n]+)(?:\|[^\]\n]*)?\]([+-]?)(.*)((?:\n {0,3}>.*)*)/;
const FOOTNOTE = /^\[\^([^\s[\]]+)\]:[ \t]*(.*(?:\n+(?: {2}|\t).*)*)/;
/** A footnote may follow its paragraph without an empty line. The bound keeps a long text quick. */
const LINES_BEFORE_FOOTNOTE = /^(?:.+\n){1,20}?(?=\[\^[^\s[\]]+\]:)/;

/** Within an item of a list, marked would make no paragraphs. */
function paragraphsOf(lexer: TokenizerThis["lexer"], text: string): Token[] {
  const { top } = lexer.state;
  lexer.state.top = true;
  const tokens = lexer.blockTokens(text, []);
  lexer.state.top = top;
  return tokens;
}

/** Its first token is its title. */
export const callout: TokenizerExtension = {
  name: "callout",
  level: "block",
  tokenizer(source) {
    const [raw, kind = "", fold, written = "", body = ""] = CALLOUT.exec(source) ?? [];
    if (!raw) return undefined;
    const text = written.trim() || capitalised(kind.toLowerCase());
    const title = { type: "text", raw: text, text, tokens: this.lexer.inline(text) };
    const content = paragraphsOf(this.lexer, body.replace(/^ {0,3}> ?/gm, ""));
    return { type: "callout", raw, kind: kind.toLowerCase(), fold, tokens: [title, ...content] };
  },
};

export const footnote: TokenizerExtension = {
  name: "footnote",
  level: "block",
  start: (source) => LINES_BEFORE_FOOTNOTE.exec(source)?.[0].length,
  tokenizer(source) {
    const [raw, label, text = ""] = FOOTNOTE.exec(source) ?? [];
    if (!raw) return undefined;
    return { type: "footnote", raw, label, tokens: paragraphsOf(this.lexer, text.replace(/^(?: {2,4}|\t)/gm, "")) };
  },
};
