import { WIKILINK, wikilinkOf } from "../../markdown/wikilinks.ts";
import { type LinkedNote, Links } from "./links.ts";
import { element, escapeHtml, webLink } from "./tags.ts";

const ADDRESS = /(https?:\/\/(?:[^\s<>"()[\]]|\([^\s<>"()]*\))+(?<![.,;:!?']))/;

/** Text that is not Markdown, such as a mail. Its addresses are links, and in a note's property its wikilinks are too. */
export function plainHtml(text: string, note?: LinkedNote): string {
  return element("p", { class: "md-plain" }, note ? withWikilinks(text, note) : withWebLinks(text));
}

function withWikilinks(text: string, note: LinkedNote): string {
  const links = new Links(note, () => "");
  let html = "";
  let end = 0;
  for (const match of text.matchAll(WIKILINK)) {
    html += withWebLinks(text.slice(end, match.index)) + links.wikilink({ ...wikilinkOf(match), isEmbed: false });
    end = match.index + match[0].length;
  }
  return html + withWebLinks(text.slice(end));
}

function withWebLinks(text: string): string {
  const parts = text.split(ADDRESS);
  return parts.map((part, index) => (index % 2 === 1 ? webLink(part, escapeHtml(part)) : escapeHtml(part))).join("");
}
