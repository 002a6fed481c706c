import type { Tokens } from "marked";
import { LINKABLE } from "../../../channels/markdown/parse.ts";
import { labelOf } from "../../../channels/markdown/words.ts";
import { isImageName, OWN_LINK, splitTarget, targetOf } from "../../markdown/targets.ts";
import type { Wikilink } from "../../markdown/wikilinks.ts";
import type { NoteBody } from "../../notes/note-body.ts";
import { linkTo } from "../urls.ts";
import { element, escapeHtml, webLink } from "./tags.ts";

/** As in `![[plan.png|300]]` or `![The plan|300x200](plan.png)`. */
const SIZE = /(?:^|\|)\s*(\d{1,4})(?:x\d{1,4})?$/;

export interface LinkedNote extends NoteBody {
  /** What a link to another note keeps of the page's address, such as the search. */
  kept: Record<string, string | null>;
}

/** Writes the links of one text. Those of a note are resolved already, and those of a message when they are followed. */
export class Links {
  readonly #note: LinkedNote | undefined;
  readonly #refs: Map<string, string>;
  readonly #embeds: Map<string, NoteBody>;
  readonly #renderNote: (note: LinkedNote) => string;

  constructor(note: LinkedNote | undefined, renderNote: (note: LinkedNote) => string) {
    this.#note = note;
    this.#refs = new Map(note?.links);
    this.#embeds = new Map(note?.embeds);
    this.#renderNote = renderNote;
  }

  wikilink({ target, label, isEmbed }: Wikilink): string {
    return isEmbed ? this.#embed(target, label ?? "") : this.#toNote(target, escapeHtml(label || nameOf(target)));
  }

  link(address: string, content: string): string {
    if (LINKABLE.test(address)) return webLink(address, content || escapeHtml(address));
    // In a note, `#agenda` is a heading.
    if (OWN_LINK.test(address) && (!this.#note || address.includes("?"))) {
      return element("a", { href: address }, content || escapeHtml(address));
    }
    const target = targetOf(address) ?? "";
    return this.#toNote(target, content || escapeHtml(nameOf(target)));
  }

  image(image: Tokens.Image): string {
    const label = labelOf(image);
    if (!LINKABLE.test(image.href)) return this.#embed(targetOf(image.href) ?? "", label);
    return webLink(image.href, escapeHtml(`Image: ${label.replace(SIZE, "") || image.href}`));
  }

  #embed(target: string, label: string): string {
    const ref = this.#refs.get(splitTarget(target).name);
    const words = label.replace(SIZE, "") || nameOf(target);
    if (ref && isImageName(ref)) return element("img", { "data-file": ref, alt: words, width: SIZE.exec(label)?.[1] });

    const link = this.#toNote(target, escapeHtml(words));
    const embedded = this.#embeds.get(target);
    if (!embedded || !this.#note) return link;
    // A note that is embedded many times is shown once, so that the page cannot grow past the reply's bounds.
    this.#embeds.delete(target);
    const content = this.#renderNote({ ...embedded, kept: this.#note.kept });
    return element("div", { class: "md-embed" }, element("p", { class: "md-embed-title" }, link) + content);
  }

  #toNote(target: string, content: string): string {
    if (!this.#note) return element("a", { href: linkTo("notes", { ref: `[[${target}]]` }) }, content);
    const { kept, ref: from } = this.#note;
    const { name, section } = splitTarget(target);
    const ref = this.#refs.get(name);
    if (ref) return element("a", { href: linkTo("notes", { ...kept, ref, at: section || null }) }, content);
    const href = linkTo("notes", { ...kept, ref: `[[${target}]]`, from });
    return element("a", { href, class: "md-unresolved", title: "There is no such note or file" }, content);
  }
}

function nameOf(target: string): string {
  return target.split("#").filter(Boolean).join(" › ");
}
