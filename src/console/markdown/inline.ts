import type { Token, TokenizerExtension, TokenizerThis } from "marked";
import { WIKILINK, wikilinkOf } from "./wikilinks.ts";

// The marks that Obsidian adds within a line.

type Fields = (match: RegExpExecArray, lexer: TokenizerThis["lexer"], before: Token[]) => object | undefined;

/** `mark` is what the rule starts with, where marked would not stop by itself. */
function rule(name: string, pattern: RegExp, fieldsOf: Fields, mark?: string): TokenizerExtension {
  return {
    name,
    level: "inline",
    start: mark === undefined ? undefined : (source) => source.indexOf(mark),
    tokenizer(source, before) {
      const match = pattern.exec(source);
      const fields = match && fieldsOf(match, this.lexer, before);
      return match && fields ? { type: name, raw: match[0], ...fields } : undefined;
    },
  };
}

const startsWord = (before: Token[]) => !/\S/.test(before.at(-1)?.raw.slice(-1) ?? "");

export const wikilink = rule("wikilink", new RegExp(`^${WIKILINK.source}`), wikilinkOf);

export const footnoteRef = rule("footnoteRef", /^\[\^([^\s[\]]+)\]/, ([, label]) => ({ label }));

export const inlineFootnote = rule(
  "inlineFootnote",
  /^\^\[((?:[^[\]]|\[\[[^[\]]*\]\]|\[[^[\]]*\])+)\]/,
  ([, text = ""], lexer) => ({ tokens: lexer.inlineTokens(text) }),
  "^[",
);

export const highlight = rule(
  "highlight",
  /^==(?![\s=])(.*?[^\s=])==/s,
  ([, text = ""], lexer) => ({ tokens: lexer.inlineTokens(text) }),
  "==",
);

export const tag = rule(
  "tag",
  /^#([\p{L}\p{M}\p{N}\p{Extended_Pictographic}_/-]+)/u,
  ([, name = ""], lexer, before) =>
    startsWord(before) && /\D/.test(name) && !lexer.state.inLink ? { name } : undefined,
  "#",
);

export const blockId = rule(
  "blockId",
  /^\^([a-z\d-]+)[ \t]*(?=\n|$)/i,
  ([, id], _lexer, before) => (startsWord(before) ? { id } : undefined),
  "^",
);

/** It is shown as written, where its stars and underscores would otherwise be taken for emphasis. */
export const formula = rule("formula", /^(?:\$\$[^$]+\$\$|\$(?![\s\d])[^$\n]*[^\s$]\$(?!\w))/, () => ({}), "$");
