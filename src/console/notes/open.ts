import { ATTACHMENTS } from "../../search/attachment.ts";
import { type IndexedBrain, type ReadContext, withIndexedBrain } from "../../search/indexed-brain.ts";
import { resemblesOutsideRef } from "../../search/outside.ts";
import { locateFor } from "../../search/paths.ts";
import { NoSuchRef, type NoteAt, noteAt, read, withPathInErrors } from "../../search/read.ts";
import { describe, Failure } from "../../system/failure.ts";
import { isImageName, isPdfName, splitTarget } from "../markdown/targets.ts";
import { wikilinksIn } from "../markdown/wikilinks.ts";
import { type Matches, matchesIn } from "./matches.ts";
import { type NoteBody, NoteLinker, readForShowing } from "./note-body.ts";
import { type Property, propertiesOf } from "./properties.ts";
import { type OpenRecord, openRecord } from "./record.ts";
import { Vaults } from "./vaults.ts";

export interface Opening {
  ref: string;
  /** The note that holds the link, when `ref` is a wikilink. */
  from: string;
  /** The search whose matches are to be marked. */
  query: string;
}

export interface OpenNote extends NoteBody {
  kind: "note";
  section: string;
  properties: Property[];
  /** Frontmatter that could not be read as properties. */
  unread?: string;
  matches: Matches;
}

export interface OpenFile {
  kind: "file";
  ref: string;
  isImage: boolean;
  canDownload: boolean;
  text?: string;
  /** Why it cannot be shown. */
  fault?: string;
}

export type Opened =
  OpenNote | OpenRecord | OpenFile | { kind: "list"; ref: string } | { kind: "missing"; ref: string };

/** All of what a ref names, for a person to read. */
export async function open(reader: ReadContext, opening: Opening): Promise<Opened> {
  const { opened, builtIn } = await withIndexedBrain(reader, (brain) => ({
    opened: openPath(brain, opening),
    builtIn: brain.sources.builtIn,
  }));
  const whole = { ...reader, isWhole: true };
  if (opened?.kind === "file" && !opened.isImage) return { ...opened, ...(await textOfFile(whole, opened.ref)) };
  if (opened) return opened;
  try {
    const reading = await read(whole, opening.ref, 0);
    return "record" in reading ? openRecord(reading, builtIn, opening.query) : { kind: "list", ref: opening.ref };
  } catch (error) {
    if (error instanceof NoSuchRef) return { kind: "missing", ref: opening.ref };
    throw error;
  }
}

/** Undefined for a record, a folder or a period. */
function openPath(brain: IndexedBrain, { ref: given, from, query }: Opening): Opened | undefined {
  // The page puts the brackets around any name, even one that a wikilink could not hold.
  const [, target] = /^!?\[\[(.*?)(?:\|.*)?\]\]$/.exec(given) ?? [];
  const { name, section } = splitTarget(target ?? given);
  const ref = target === undefined ? given : new Vaults(brain).resolve(name, from);
  if (ref === undefined) return { kind: "missing", ref: name };
  const note = noteAt(brain, ref);
  if (note) return openNote(brain, { ...note, section: target ? section : note.section }, query);

  return target !== undefined || resemblesFile(ref) ? openFile(brain, ref.replace(/#page=[\d-]+$/, "")) : undefined;
}

/** The id of a record may end as a file's name does, and so may a period. */
function resemblesFile(ref: string): boolean {
  return !/^(?:[^/#]+:|memories\/[^/]+#)/.test(ref) && /[^/.]\.[a-z]\w*(?:#|$)/i.test(ref);
}

function openFile(brain: IndexedBrain, ref: string): Opened | undefined {
  const resolved = locateFor(brain, ref);
  if (!resolved) return { kind: "missing", ref };
  const isImage = isImageName(ref);
  return resolved.isFolder ? undefined : { kind: "file", ref, isImage, canDownload: isImage || isPdfName(ref) };
}

function openNote(brain: IndexedBrain, { path, file, section }: NoteAt, query: string): OpenNote {
  const { frontmatter, body } = withPathInErrors(path, () => readForShowing(file));
  const properties = propertiesOf(frontmatter);
  const linker = new NoteLinker(brain);
  const note = linker.bodyOf(path, body);
  const values = (properties ?? []).flatMap((property) => property.values);
  const inProperties = values.flatMap(wikilinksIn).map(({ target }) => target);
  return {
    kind: "note",
    ...note,
    links: [...note.links, ...linker.resolve(inProperties, path)],
    section,
    properties: properties ?? [],
    unread: properties ? undefined : frontmatter,
    matches: matchesIn([frontmatter, ...textsOf(note)].join("\n"), query),
  };
}

function textsOf({ text, embeds }: NoteBody): string[] {
  return [text, ...embeds.flatMap(([, embedded]) => textsOf(embedded))];
}

async function textOfFile(reader: ReadContext, ref: string): Promise<Pick<OpenFile, "text" | "fault">> {
  const fault = "only notes, images and PDFs can be shown here";
  if (resemblesOutsideRef(ref) && isPdfName(ref)) return { fault: "download this PDF to read it" };
  if (!isPdfName(ref) && !ref.startsWith(`${ATTACHMENTS}/`)) return { fault };
  try {
    const reading = await read(reader, ref, 0);
    return "text" in reading ? { text: reading.text } : { fault };
  } catch (error) {
    if (error instanceof Failure) return { fault: isPdfName(ref) ? describe(error) : fault };
    throw error;
  }
}
