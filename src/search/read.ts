import { basename } from "node:path";
import { type BrainRecord, MEMORIES, readRecord, recordFile } from "../records/store.ts";
import { seesRecord } from "../records/view.ts";
import { describe, Failure } from "../system/failure.ts";
import { isSameName, pathOnDisk } from "../system/spelling.ts";
import { nearest, suggest } from "../system/suggest.ts";
import { shorten } from "../system/text.ts";
import { ATTACHMENTS, attachedText, findPdf, listAttachments } from "./attachment.ts";
import { whenOfEvent } from "./events.ts";
import {
  findSource,
  type IndexedBrain,
  isCalendar,
  type ReadContext,
  sourceNames,
  withIndexedBrain,
} from "./indexed-brain.ts";
import { listNotes, listPeriod, listScope, listSources } from "./listings.ts";
import { readNote } from "./note.ts";
import { outsidePath, resemblesOutsideRef } from "./outside.ts";
import { type Page, REPLY_BYTES, sizeOf, sliceOf } from "./page.ts";
import { isNoteName, isReadable, type Looker, locateFor } from "./paths.ts";
import { readPdf, splitPages } from "./pdf.ts";
import { parsePeriod, resemblesPeriod } from "./period.ts";
import { ofSource, PERIODS, sourceScope, tidyPath, topFolders } from "./scope.ts";
import { headingsOf, sectionOf } from "./sections.ts";
import { parseWikilink, resolveWikilink, type Wikilink } from "./wikilinks.ts";

const MAX_REF = 8192;

type Continued = { next_offset: number | null };
type Content =
  | (Page & { warnings: string[] })
  | (Continued & { record: BrainRecord; when?: string })
  | (Continued & { text: string });

export class NoSuchRef extends Failure {}

export type Reading = { ref: string } & Content;

/** What a ref names. The brain's notes and records are read straight from their files, without the index. */
export async function read(reader: ReadContext, ref: string, offset: number): Promise<Reading> {
  if (ref.length > MAX_REF) throw new Failure("the ref is over the limit of 8,192 characters");
  const link = parseWikilink(ref);
  if (link) return withIndexedBrain(reader, (brain) => readWikilink(brain, link, offset));
  if (resemblesOutsideRef(ref)) return withIndexedBrain(reader, (brain) => readOutside(brain, ref, offset));
  const note = readNoteRef(reader, ref, offset);
  if (note) return { ref, ...note };
  const { path, range } = splitPages(ref);
  const pdf = findPdf(reader, path);
  const text = pdf ? await readPdf(pdf, range) : attachedText(reader, ref);
  if (text !== undefined) return { ref, ...(reader.isWhole ? { text, next_offset: null } : sliceOf(text, offset)) };
  const [, source, id] = /^memories\/([^/#:]+)#(.+)$/s.exec(ref) ?? /^([^/#:]+):(.+)$/s.exec(ref) ?? [];
  if (source && id && !parsePeriod(ref, reader.now) && !isFolder(reader, tidyPath(ref))) {
    return readRecordRef(reader, source, id, offset);
  }
  return withIndexedBrain(reader, (brain) => ({
    ref,
    ...list(brain, ref, offset),
    warnings: brain.warnings,
  }));
}

async function readRecordRef(reader: ReadContext, source: string, id: string, offset: number): Promise<Reading> {
  const record = await findRecord(reader, source, id);
  const when = whenOfEvent(record, reader.now);
  // A script's attributes may mean something else.
  const isEvent = when !== undefined && (await isCalendar(reader.root, source));
  const content = reader.isWhole ? { record, next_offset: null } : sliceRecord(record, offset);
  return { ref: `${source}:${id}`, when: isEvent ? when : undefined, ...content };
}

function readOutside(brain: IndexedBrain, ref: string, offset: number): Reading {
  const note = readNoteRef(brain, ref, offset);
  return note ? { ref, ...note } : { ref, ...list(brain, ref, offset), warnings: brain.warnings };
}

function readWikilink(brain: IndexedBrain, link: Wikilink, offset: number): Reading {
  const path = resolveWikilink(brain, link);
  const file = noteFile(brain, path);
  if (file === undefined) throw new Failure(`${path} has just been removed; search for its words`);
  return {
    ref: link.section ? `${path}#${link.section}` : path,
    ...sliceOf(noteText(path, file, link.section), offset),
  };
}

function readNoteRef(looker: Looker, ref: string, offset: number) {
  const note = noteAt(looker, ref);
  return note && sliceOf(noteText(note.path, note.file, note.section), offset);
}

export interface NoteAt {
  path: string;
  file: string;
  /** Empty for the whole note. */
  section: string;
}

export function noteAt(looker: Looker, ref: string): NoteAt | undefined {
  const whole = tidyPath(ref);
  const [, before = "", section = ""] = /^(.*?\.(?:md|markdown))#(.+)$/is.exec(whole) ?? [];
  const wholeFile = noteFile(looker, whole);
  const [path, file] = wholeFile ? [whole, wholeFile] : [before, noteFile(looker, before)];
  return file === undefined ? undefined : { path, file, section: wholeFile ? "" : section };
}

function noteText(path: string, file: string, section: string): string {
  const text = withPathInErrors(path, () => readNote(file));
  const found = section ? sectionOf(text, section) : text;
  if (found !== undefined) return found;
  const titles = [...headingsOf(text)].map(({ title }) => title);
  const remedy = titles.length > 0 ? shorten(suggest(section, titles), 500) : "it has no headings";
  throw new Failure(`${path} has no section ${section}; ${remedy}`);
}

/** A link may not pass off another kind of file as a note. */
export function noteFile(looker: Looker, path: string): string | undefined {
  const isInReach = isReadable(path) || outsidePath(looker.root, looker.outside ?? [], path);
  const resolved = isNoteName(path) && isInReach ? locateFor(looker, path) : undefined;
  return resolved && !resolved.isFolder && isNoteName(resolved.file) ? resolved.file : undefined;
}

function isFolder(looker: Looker, path: string): boolean {
  return isReadable(path) && locateFor(looker, path)?.isFolder === true;
}

async function findRecord(reader: ReadContext, source: string, id: string): Promise<BrainRecord> {
  const usual = basename(recordFile(reader.root, source, id));
  const record = recordAt(reader, `${MEMORIES}/${source}/${usual}`);
  if (record) return record;
  const name = await withIndexedBrain(reader, (brain) => unusualName(brain, source, id));
  const found = recordAt(reader, `${MEMORIES}/${source}/${name}`);
  if (!found) throw new NoSuchRef(`there is no record ${source}:${id}; read memories/${source} to list them`);
  return found;
}

/** Undefined also for one that the reader may not see. */
function recordAt(reader: ReadContext, path: string): BrainRecord | undefined {
  if (!locateFor(reader, path)) return undefined;
  const record = withPathInErrors(path, () => readRecord(pathOnDisk(reader.root, path)));
  return seesRecord(reader.view, record) ? record : undefined;
}

/** A record that someone saved by hand is not named after its id, and an id may spell its accents another way. */
function unusualName(brain: IndexedBrain, named: string, id: string): string {
  const source = findSource(brain, named);
  if (source === undefined) throw new NoSuchRef(`there is no source ${named}; ${suggest(named, sourceNames(brain))}`);
  const { where, values } = ofSource(source);
  const ref = `${source}:${id}`;
  const refs = brain.index.column<string>(`SELECT ref FROM documents WHERE ${where}`, ...values);
  const found = refs.includes(ref) ? ref : refs.find((other) => isSameName(other, ref));
  const sql = `SELECT name FROM documents WHERE ${where} AND ref = ?`;
  const name = found && brain.index.value<string>(sql, ...values, found);
  if (name) return name;
  const near = refs.find((other) => other.startsWith(ref)) ?? nearest(ref, refs);
  const remedy = near ? `did you mean ${near}?` : `read memories/${source} to list them`;
  throw new NoSuchRef(`there is no record ${ref}; ${remedy}`);
}

/** A long text comes in slices. Where the other fields are long too, they follow it as JSON. */
function sliceRecord(record: BrainRecord, offset: number): Continued & { record: BrainRecord } {
  if (offset === 0 && sizeOf(record) <= REPLY_BYTES) return { record, next_offset: null };
  const { text = "", ...fields } = record;
  const fits = sizeOf(fields) <= REPLY_BYTES / 2;
  const shown = fits ? fields : { id: record.id, title: shorten(record.title, 200) };
  const slice = sliceOf(fits ? text : `${text}\n\n${JSON.stringify(fields)}`, offset, REPLY_BYTES - sizeOf(shown));
  return { record: { ...shown, text: slice.text }, next_offset: slice.next_offset };
}

/** A folder that is named like a period is told from it by a slash: `2026-09/`. */
function list(brain: IndexedBrain, ref: string, offset: number): Page {
  const period = parsePeriod(ref, brain.now);
  if (period) return listPeriod(brain, ref, period, offset);
  const path = tidyPath(ref);
  if (path === MEMORIES) return listSources(brain, offset);
  const scope = sourceScope(brain, path);
  if (scope) return listScope(brain, scope, offset);
  const resolved = locateFor(brain, path);
  if (resolved?.isFolder && path === ATTACHMENTS) return listAttachments(resolved.file, offset, brain.view);
  if (resolved?.isFolder) return listNotes(brain, resolved.path, resolved.file, offset);
  if (resolved) throw new Failure(`${path} is not a Markdown note; a record is read as SOURCE:ID`);
  throw new NoSuchRef(`there is no ${path}; ${remedyFor(brain, path)}`);
}

function remedyFor(brain: IndexedBrain, path: string): string {
  if (resemblesPeriod(path)) return `a period is ${PERIODS}`;
  const [top, source = "", ...rest] = path.split("/");
  const nearSource = top === MEMORIES && nearest(source, sourceNames(brain));
  if (nearSource) return `did you mean ${[top, nearSource, ...rest].join("/")}?`;
  const notes = brain.index.column<string>("SELECT ref FROM documents WHERE source IS NULL AND fault IS NULL");
  const knownRefs = [...notes, ...sourceNames(brain).map((name) => `${MEMORIES}/${name}`)];
  const stem = (ref: string) =>
    basename(ref.split("#")[0] ?? "")
      .replace(/\.md$/i, "")
      .normalize()
      .toLowerCase();
  const near =
    knownRefs.find((known) => stem(known) === stem(path)) ??
    nearest(path, [...knownRefs, ...topFolders(brain), MEMORIES, "today", "yesterday", "tomorrow"]);
  return near ? `did you mean ${near}?` : "search for its words, or read . to list the folders";
}

export function withPathInErrors<T>(path: string, readFile: () => T): T {
  try {
    return readFile();
  } catch (error) {
    throw error instanceof Failure ? new Failure(`${path} ${describe(error)}`) : error;
  }
}
