import { decodeHTMLStrict } from "entities/decode";
import {
  Lexer,
  Marked,
  type MarkedExtension,
  type MarkedOptions,
  type MarkedToken,
  type Token,
  Tokenizer,
  type Tokens,
  type TokensList,
} from "marked";
import cjkFriendly from "marked-cjk-friendly";
import { cutText } from "./cut.ts";

// Markdown as every channel and the console read it. In the tokens that come out, `text` is what a person is to see,
// every link leads where its dialect allows, and any other HTML than <br> is text.

export const LINKABLE = /^(https?:\/\/|mailto:)/i;

/** The lexer's time grows with the square of a paragraph's length, and faster with a tower of quotes. */
const LONGEST_RUN = 4096;
const TOWER = /^(?: *>){16}/;
/** So it does with the length of a quote or a list, and with their depth. A longer one is read as several. */
const LONGEST_BLOCK = 16_384;
const LONGEST_ITEM = 262_144;
const DEEPEST = 24;
/** Each mark of emphasis that is never closed has the lexer look at all the marks after it. Past so many, all are text. */
const MOST_UNCLOSED = 16;
const OPENING_MARK = /^(?:\*+[^\s*]|_+[^\s_])/;

const ITEM = /^ {0,3}(?:[-*+]|\d+[.)])\s/;
const TOO_WIDE = /^(?:[^|\n]*\|){100}/;
const UNDERLINED = /^(?:.+\n){1,8} {0,3}(?:=+|-+) *(?:\n|$)/;
/** As in **Note:**text, which the standard does not count as bold in a script with spaces, or in Thai. */
const BOLD_LABEL = /^\*\*(\p{L}[^*`\n]{0,200}[:.!?)])\*\*(?=[\p{L}\p{N}])/u;
/** Chinese and Japanese go on after an address without a space. */
const UP_TO_WIDE_PUNCTUATION =
  /^(?:https?:\/\/|www\.)[^\s、。「」『』【】！（），：；？]+(?=[、。「」『』【】！（），：；？])/i;
const BREAK = /^<\/?br\s*\/?>$/i;
const CELL_BORDER = /(?<!\\)\|/;

const COMMON_RULES: MarkedExtension = {
  tokenizer: {
    // False hands over to the usual rule. A block of HTML would swallow the Markdown on the lines below its tag.
    html: (source) => (/^ {0,3}<(?:script|pre|style|textarea)\b/i.test(source) ? false : undefined),
    blockquote(source) {
      if (TOWER.test(source)) return undefined;
      return /^ {0,3}>/.test(source) && Tokenizer.prototype.blockquote.call(this, headOf(source));
    },
    list(source) {
      return ITEM.test(source) && Tokenizer.prototype.list.call(this, headOf(source));
    },
    // Each row is filled up with empty cells, however short it is. A real table has a character for each of its cells.
    table(source) {
      if (TOO_WIDE.test(source)) return undefined;
      const [raw, header = ""] = this.rules.block.table.exec(source) ?? [];
      const cells = header.split("|").length * (raw?.split("\n").length ?? 0);
      return raw && cells <= 2 * raw.length ? false : undefined;
    },
    // The usual rule searches to the end of an item of a list, from each of its lines.
    lheading: (source) => (UNDERLINED.test(source) ? false : undefined),
    emStrong(source) {
      const [raw, text = ""] = BOLD_LABEL.exec(source) ?? [];
      return raw ? { type: "strong", raw, text, tokens: this.lexer.inlineTokens(text) } : false;
    },
    url(source) {
      const [address] = UP_TO_WIDE_PUNCTUATION.exec(source) ?? [];
      return address ? Tokenizer.prototype.url.call(this, address) : false;
    },
    // One tilde is more often "about", a range or a home folder.
    del: (source) => (source.startsWith("~~") ? false : undefined),
  },
};

export interface Dialect {
  options: MarkedOptions;
  /** A link to any other address stays as it was written. */
  isLinkable(address: string): boolean;
}

export function defineDialect(extension: MarkedExtension, isLinkable: Dialect["isLinkable"]): Dialect {
  const marked = new Marked(cjkFriendly(), COMMON_RULES, extension);
  return { options: marked.use(boundedEmphasis(marked.defaults.tokenizer as Tokenizer)).defaults, isLinkable };
}

function boundedEmphasis({ emStrong, del }: Tokenizer): MarkedExtension {
  return {
    tokenizer: {
      emStrong(source, masked, before = "") {
        const isInName = source.startsWith("_") && /[\p{L}\p{N}]/u.test(before);
        if (isInName || !OPENING_MARK.test(source)) return false;
        return (this.lexer as BoundedLexer).tryEmphasis(() => emStrong.call(this, source, masked, before));
      },
      del(source, masked, before) {
        if (!/^~~[^\s~]/.test(source)) return false;
        return (this.lexer as BoundedLexer).tryEmphasis(() => del.call(this, source, masked, before));
      },
    },
  };
}

const OF_CHANNELS = defineDialect({}, (address) => LINKABLE.test(address));

/** The start of a long text. If it can, it ends before a line that is not indented, so that each item stays whole. */
function headOf(source: string): string {
  const unindented = source.slice(LONGEST_BLOCK, LONGEST_ITEM).search(/\n\S/);
  const end = unindented < 0 ? source.indexOf("\n", LONGEST_ITEM) : LONGEST_BLOCK + unindented;
  return end < 0 ? source : source.slice(0, end + 1);
}

class BoundedLexer extends Lexer {
  #depth = 0;
  #unclosed = 0;

  override blockTokens(source: string, tokens?: Token[], isClipped?: boolean): Token[];
  override blockTokens(source: string, tokens?: TokensList, isClipped?: boolean): TokensList;
  override blockTokens(source: string, tokens: Token[] = [], isClipped = false): Token[] {
    if (this.#depth++ < DEEPEST) super.blockTokens(source, tokens, isClipped);
    else tokens.push({ ...paragraph(source), tokens: this.inline(source) });
    this.#depth--;
    return tokens;
  }

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    const outer = this.#unclosed;
    const runs = source.length <= LONGEST_RUN ? [source] : cutText(source, ({ length }) => length <= LONGEST_RUN);
    for (const run of runs) {
      this.#unclosed = 0;
      super.inlineTokens(run, tokens);
    }
    this.#unclosed = outer;
    return tokens;
  }

  tryEmphasis<Found>(read: () => Found | undefined): Found | undefined {
    if (this.#unclosed >= MOST_UNCLOSED) return undefined;
    const token = read();
    if (!token) this.#unclosed++;
    return token;
  }
}

export function createLexer({ options } = OF_CHANNELS): Lexer {
  return new BoundedLexer({ ...options });
}

const literal = (text: string): Tokens.Text => ({ type: "text", raw: text, text });
const paragraph = (text: string): Tokens.Paragraph => ({ type: "paragraph", raw: text, text, tokens: [literal(text)] });

export function parseMarkdown(markdown: string, dialect = OF_CHANNELS): MarkedToken[] {
  try {
    const lexer = createLexer(dialect);
    return new Tidier(lexer, dialect).tidy(lexer.lex(markdown));
  } catch {
    // It nests deeper than the lexer's stack.
    return [paragraph(markdown)];
  }
}

class Tidier {
  readonly #lexer: Lexer;
  readonly #dialect: Dialect;
  /** The addresses of the links so far, whose definitions need not be shown. */
  readonly #linked = new Set<string>();

  constructor(lexer: Lexer, dialect: Dialect) {
    this.#lexer = lexer;
    this.#dialect = dialect;
  }

  tidy(tokens: Token[]): MarkedToken[] {
    const tidied = (tokens as MarkedToken[]).flatMap((token, index) =>
      isPartOfName(token, tokens[index - 1]?.raw, tokens[index + 1]?.raw) ? literal(token.raw) : this.#tidyOne(token),
    );
    return tidied.flatMap((token) => {
      if (token.type !== "def") return token;
      return this.#linked.has(token.href) ? [] : paragraph(token.raw.trim());
    });
  }

  #tidyOne(token: MarkedToken): MarkedToken {
    switch (token.type) {
      case "html":
        if (token.block) return literal(token.raw.trim());
        return BREAK.test(token.raw) ? { type: "br", raw: token.raw } : literal(token.raw);
      case "escape":
        return literal(token.text);
      case "link":
      case "image":
        return this.#tidyLink(token);
      case "list":
        return { ...token, items: token.items.map((item) => ({ ...item, tokens: this.tidy(item.tokens) })) };
      case "table":
        return this.#tidyTable(token);
      default:
        if ("tokens" in token && token.tokens) return { ...token, tokens: this.tidy(token.tokens) };
        return token.type === "text" ? literal(decodeHTMLStrict(token.raw)) : token;
    }
  }

  #tidyLink(token: Tokens.Link | Tokens.Image): MarkedToken {
    if (!this.#dialect.isLinkable(token.href)) return literal(token.raw);
    if (isBare(token)) return { ...token, tokens: [literal(token.text)] };
    this.#linked.add(token.href);
    return { ...token, href: decodeHTMLStrict(token.href), tokens: this.tidy(token.tokens) };
  }

  #tidyTable(table: Tokens.Table): Tokens.Table {
    const tidyRow = (row: Tokens.TableCell[]) => row.map((cell) => ({ ...cell, tokens: this.tidy(cell.tokens) }));
    const lines = table.raw.split("\n").slice(2);
    const rows = table.rows.map((row, index) => this.#wholeRow(row, lines[index] ?? ""));
    return { ...table, header: tidyRow(table.header), rows: rows.map(tidyRow) };
  }

  /** The lexer drops the cells that a row has too many, as it has after a bar in code. */
  #wholeRow(row: Tokens.TableCell[], line: string): Tokens.TableCell[] {
    const inner = line.trim().replace(/^\||(?<!\\)\|$/g, "");
    if (inner.split(CELL_BORDER).length <= row.length) return row;
    const cells = inner.replace(/`[^`]*`/g, (code) => code.split(CELL_BORDER).join("\\|")).split(CELL_BORDER);
    return cells.map((cell, column) => {
      const text = cell.trim().replaceAll("\\|", "|");
      return { text, tokens: this.#lexer.inlineTokens(text), header: false, align: row[column]?.align ?? null };
    });
  }
}

/** Such as __init__, /srv/_old_/x and 2*3*4, whose marks mean no emphasis. */
function isPartOfName({ type, raw }: MarkedToken, before = "", after = ""): boolean {
  if (type !== "em" && type !== "strong") return false;
  const last = before.slice(-1);
  if (raw.startsWith("_")) return /^__\w+__$/.test(raw) || /[/\\]/.test(last) || /^(?:[/\\]|\.\w)/.test(after);
  return (type === "em" ? /[\w/]/ : /\d/).test(last) && /^[\w.]/.test(after) && /^\*+[\w./]/.test(raw);
}

/** Whether a link was written as its address alone. */
export function isBare({ raw }: Tokens.Link | Tokens.Image): boolean {
  return !/^!?\[/.test(raw);
}

/** What stands before an item of a list. */
export function markOf({ raw, task, checked }: Tokens.ListItem): string {
  const [, number] = /^\s*(\d+[.)])/.exec(raw) ?? [];
  const box = checked ? "☑" : "☐";
  return task ? `${number ?? ""} ${box}`.trim() : (number ?? "•");
}
