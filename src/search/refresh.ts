import fs from "node:fs";
import type { View } from "../records/view.ts";
import { describe, errorCode, lineOf, systemFault } from "../system/failure.ts";
import { oneLine, shorten } from "../system/text.ts";
import { type Document, headOf, visibleDocumentAt } from "./document.ts";
import type { Index } from "./index-file.ts";
import { type IndexedFolder, pathIn } from "./indexed-folders.ts";
import { fileAt, type OutsideFolder } from "./outside.ts";
import { partsOf } from "./passages.ts";
import { TermCache } from "./term-cache.ts";
import { stemOf, wordsOf } from "./words.ts";

/** A part's rowid is `document × ROWS + 2 × part`, plus 1 when it weighs half. Ranking then needs no join. */
export const ROWS = 2 ** 14;

interface Refresh {
  root: string;
  outside: OutsideFolder[];
  index: Index;
  lowSources: string[];
  view?: View;
  /** Called for each file that is read, with how many have been. */
  onProgress?(files: number): void;
}

interface Known {
  id: number;
  name: string;
  stamp: string;
}

/** Brings the index in line with the folders. When it already is, nothing is written and no writer is waited for. */
export function refreshIndex(refresh: Refresh, folders: IndexedFolder[]): void {
  const { index } = refresh;
  const knownFolders = () => byName(index.all<Known>("SELECT id, name, stamp FROM shelves"));
  const seen = knownFolders();
  if (seen.size === folders.length && folders.every(({ name, stamp }) => seen.get(name)?.stamp === stamp)) return;

  index.transaction(() => {
    const known = knownFolders();
    const tally = { files: 0, terms: new TermCache() };
    for (const folder of folders) {
      if (known.get(folder.name)?.stamp !== folder.stamp) refreshFolder({ ...refresh, tally }, folder);
      known.delete(folder.name);
    }
    for (const { id } of known.values()) {
      const documents = index.column<number>("SELECT id FROM documents WHERE shelf = ?", id);
      for (const document of documents) dropDocument(index, document);
      index.run("DELETE FROM shelves WHERE id = ?", id);
    }
  });
}

type Pass = Refresh & { tally: { files: number; terms: TermCache } };
type KnownFolder = IndexedFolder & { id: number; onDisk: string };

function refreshFolder(pass: Pass, folder: IndexedFolder): void {
  const { index } = pass;
  // With RETURNING, SQLite would write out the terms that it has gathered, once for every folder.
  const upsert = "INSERT INTO shelves (name, stamp) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET stamp = ?2";
  index.run(upsert, folder.name, folder.stamp);
  const id = index.value<number>("SELECT id FROM shelves WHERE name = ?", folder.name) ?? 0;
  const known = byName(index.all<Known>("SELECT id, name, stamp FROM documents WHERE shelf = ?", id));
  const files = folder.files();
  const target = { ...folder, id, onDisk: fileAt(pass, pathIn(folder.name, "")) };
  for (const [name, document] of known) if (files.get(name) !== document.stamp) dropDocument(index, document.id);
  for (const [name, stamp] of files) {
    if (known.get(name)?.stamp === stamp) continue;
    addDocument(pass, target, name, stamp);
    pass.onProgress?.(++pass.tally.files);
  }
}

/** The document, or else why it is left out. That is empty when the reader is not to be told. */
function documentOrFault(file: string, path: string, source?: string, view?: View): Document | string {
  try {
    return visibleDocumentAt(file, path, source, view) ?? "";
  } catch (error) {
    // A damaged record does not say whose it is.
    if (source && view?.space) return "";
    const known = systemFault(error);
    return `${path} ${errorCode(error) ? "cannot be read: " : ""}${known ? lineOf(known) : describe(error)}`;
  }
}

function addDocument(pass: Pass, folder: KnownFolder, name: string, stamp: string): void {
  const { index, lowSources, view } = pass;
  const path = pathIn(folder.name, name);
  const file = `${folder.onDisk}/${name}`;
  const document = documentOrFault(file, path, folder.source, view);
  if (typeof document === "string") {
    index.run(
      "INSERT INTO documents (shelf, name, stamp, fault) VALUES (?, ?, ?, ?)",
      folder.id,
      name,
      stamp,
      document,
    );
    return;
  }
  const time = document.time ?? modifiedAt(file);
  const title = shorten(oneLine(document.title.replaceAll("\0", " ")), 200);
  const { rowId } = index.run(
    `INSERT INTO documents (shelf, name, stamp, source, ref, title, time, observed, aliases, ends, details)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[folder.id, name, stamp, folder.source ?? null, document.ref, title, time, document.observed ?? null],
    document.aliases?.join("\n") || null,
    document.ends ?? null,
    JSON.stringify(document.details ?? {}),
  );
  const weighsHalf = document.isModelOutput || lowSources.includes(folder.source ?? "");
  for (const [part, text] of partsOf(document.text).entries()) {
    const terms = termsWithForms(pass, `${headOf(document)} ${text}`);
    const partId = rowId * ROWS + 2 * part + Number(weighsHalf);
    index.run("INSERT INTO parts (rowid, terms) VALUES (CAST(? AS INTEGER), ?)", partId, terms);
  }
}

function termsWithForms(pass: Pass, text: string): string {
  const terms = wordsOf(text).map((word) => pass.tally.terms.get(word) ?? addTerm(pass, word));
  return terms.join(" ");
}

/** The term of a word that is new to this pass. */
function addTerm({ index, tally }: Pass, word: string): string {
  const term = stemOf(word);
  if (term !== word) index.run("INSERT OR IGNORE INTO forms (word, term) VALUES (?, ?)", word.slice(0, 100), term);
  // Ids and numbers seldom come again, and would only slow the finding of real words.
  if (!/\d/.test(word)) tally.terms.add(word, term);
  return term;
}

function modifiedAt(file: string): number {
  return Math.floor(fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

function dropDocument(index: Index, id: number): void {
  index.run("DELETE FROM documents WHERE id = ?", id);
  const sql = "DELETE FROM parts WHERE rowid >= CAST(? AS INTEGER) AND rowid < CAST(? AS INTEGER)";
  index.run(sql, id * ROWS, (id + 1) * ROWS);
}

function byName(rows: Known[]): Map<string, Known> {
  return new Map(rows.map((row) => [row.name, row]));
}
