import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { Scroller } from "./parts.tsx";

// Markdown becomes elements here, and never HTML text, so nothing that a model or a sender wrote can be markup.

const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
// The lexer is slow on some long texts.
const MOST_PARSED = 40_000;

export function Markdown({ text }: { text: string }) {
  const content = useMemo(() => parse(text), [text]);
  return <div class="prose">{content}</div>;
}

function parse(text: string): ComponentChildren {
  try {
    return text.length > MOST_PARSED ? <p>{text}</p> : render(Lexer.lex(text, { gfm: true }));
  } catch {
    return <p>{text}</p>;
  }
}

function render(tokens: Token[] = []): ComponentChildren {
  return (tokens as MarkedToken[]).map(renderOne);
}

function renderOne(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{render(token.tokens)}</p>;
    case "heading":
      return <p class="heading">{render(token.tokens)}</p>;
    case "blockquote":
      return <blockquote>{render(token.tokens)}</blockquote>;
    case "list":
      return <List {...token} />;
    case "table":
      return (
        <Scroller>
          <Table {...token} />
        </Scroller>
      );
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "strong":
      return <strong>{render(token.tokens)}</strong>;
    case "em":
      return <em>{render(token.tokens)}</em>;
    case "del":
      return <del>{render(token.tokens)}</del>;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "link":
      return (
        <Link href={token.href} written={token.raw}>
          {render(token.tokens)}
        </Link>
      );
    case "image":
      return (
        <Link href={token.href} written={token.raw}>
          Image: {token.text || token.href}
        </Link>
      );
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? render(token.tokens) : token.raw;
    default:
      return token.raw;
  }
}

export function Link({ href, written, children }: { href: string; written: string; children: ComponentChildren }) {
  if (!SAFE_LINK.test(href)) return <>{written}</>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer noopener">
      {children}
    </a>
  );
}

function List({ ordered, start, items }: Tokens.List) {
  const content = items.map((item) => <li key={item}>{render(item.tokens)}</li>);
  return ordered ? <ol start={start || 1}>{content}</ol> : <ul>{content}</ul>;
}

function Table({ header, rows }: Tokens.Table) {
  return (
    <table>
      <thead>
        <tr>
          {header.map((cell) => (
            <th key={cell}>{render(cell.tokens)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row}>
            {row.map((cell) => (
              <td key={cell}>{render(cell.tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
