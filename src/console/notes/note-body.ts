import type { Token } from "marked";
import { parseMarkdown } from "../../channels/markdown/parse.ts";
import { withoutColours } from "../../search/document.ts";
import type { IndexedBrain } from "../../search/indexed-brain.ts";
import { readNote, splitFrontmatter } from "../../search/note.ts";
import { noteFile } from "../../search/read.ts";
import { sectionOf } from "../../search/sections.ts";
import { Failure } from "../../system/failure.ts";
import { MIB } from "../../system/text.ts";
import { OF_NOTES } from "../markdown/dialects.ts";
import { splitTarget, targetOf } from "../markdown/targets.ts";
import { walk } from "../markdown/walk.ts";
import { withoutComments } from "./comments.ts";
import { Vaults } from "./vaults.ts";

// Past these, an embed is a link.
const DEEPEST = 3;
const MOST_EMBEDS = 100;
const MOST_EMBEDDED = MIB;

/** A note's Markdown, with all that the page needs to show it. */
export interface NoteBody {
  ref: string;
  text: string;
  /** The ref that each name in its links stands for. An unresolved name is absent. */
  links: [name: string, ref: string][];
  embeds: [target: string, content: NoteBody][];
}

interface Link {
  target: string;
  isEmbed: boolean;
}

export function readForShowing(file: string): { frontmatter: string; body: string } {
  const { frontmatter, body } = splitFrontmatter(withoutColours(readNote(file)));
  return { frontmatter, body: withoutComments(body) };
}

/** Resolves the links of one note, and of those that it embeds. */
export class NoteLinker {
  readonly #brain: IndexedBrain;
  readonly #vaults: Vaults;
  readonly #left = { embeds: MOST_EMBEDS, characters: MOST_EMBEDDED };

  constructor(brain: IndexedBrain) {
    this.#brain = brain;
    this.#vaults = new Vaults(brain);
  }

  /** `around` names what embeds this text, and the text itself. */
  bodyOf(ref: string, text: string, around = [`${ref}#`]): NoteBody {
    const found = linksIn(text);
    const links = this.resolve(
      found.map(({ target }) => target),
      ref,
    );
    const refs = new Map(links);
    const embedded = new Set(found.filter(({ isEmbed }) => isEmbed).map(({ target }) => target));
    const embeds = [...embedded].flatMap((target): NoteBody["embeds"] => {
      const { name, section } = splitTarget(target);
      const content = this.#embed(refs.get(name) ?? "", section, around);
      return content ? [[target, content]] : [];
    });
    return { ref, text, links, embeds };
  }

  resolve(targets: string[], from: string): NoteBody["links"] {
    const names = new Set(targets.map((target) => splitTarget(target).name));
    return [...names].flatMap((name): NoteBody["links"] => {
      const ref = this.#vaults.resolve(name, from);
      return ref ? [[name, ref]] : [];
    });
  }

  #embed(ref: string, section: string, around: string[]): NoteBody | undefined {
    const place = `${ref}#${section}`;
    if (around.includes(place) || around.length > DEEPEST || this.#left.embeds === 0) return undefined;
    const text = this.#textOf(ref, section);
    if (text === undefined || text.length > this.#left.characters) return undefined;
    this.#left.embeds--;
    this.#left.characters -= text.length;
    return this.bodyOf(ref, text, [...around, place]);
  }

  /** Undefined for what cannot be read. The link that stands in its place leads to the reason. */
  #textOf(ref: string, section: string): string | undefined {
    try {
      const file = noteFile(this.#brain, ref);
      const text = file && readForShowing(file).body;
      return text && section ? sectionOf(text, section) : text;
    } catch (error) {
      if (error instanceof Failure || (error instanceof Error && "syscall" in error)) return undefined;
      throw error;
    }
  }
}

function linksIn(text: string): Link[] {
  const links: Link[] = [];
  walk(parseMarkdown(text, OF_NOTES), (token) => {
    const target = targetIn(token);
    if (target !== undefined) links.push({ target, isEmbed: token.raw.startsWith("!") });
  });
  return links;
}

function targetIn(token: Token): string | undefined {
  if (token.type === "wikilink") return token.target;
  return token.type === "link" || token.type === "image" ? targetOf(token.href) : undefined;
}
