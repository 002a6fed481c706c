import fs from "node:fs";
import { join, resolve } from "node:path";
import { describe, Failure } from "../system/failure.ts";
import { readDocument, unlessMissing } from "../system/files.ts";
import { isSameName, pathOnDisk } from "../system/spelling.ts";
import { MIB } from "../system/text.ts";
import { error, type VaultFinding, warning } from "./findings.ts";
import { InvalidValue, type Note, parseNote } from "./notes/frontmatter.ts";
import { compare, isSafeId } from "./notes/names.ts";
import { type Retired, type Rule, readRetired, readRule } from "./notes/rule.ts";
import { readSignal, type Signal } from "./notes/signal.ts";

export const SETTINGS_FILE = "_brain.yaml";
export const INBOX = "inbox";
export const PROCESSED = "inbox/processed";

/** A folder that holds `Brain/`. */
export interface Vault {
  root: string;
  /** The path of `Brain/` itself. */
  folder: string;
}

/** The sound notes of a folder, by id, and what is wrong with the others. */
interface Scan<Item> {
  items: Item[];
  findings: VaultFinding[];
}

export function vaultAt(root: string): Vault {
  return { root: resolve(root), folder: resolve(root, "Brain") };
}

export function hasVault({ folder }: Vault): boolean {
  return fs.existsSync(join(folder, SETTINGS_FILE));
}

export function requireVault(vault: Vault): Vault {
  if (!hasVault(vault)) throw new Failure(`${vault.root} has no Brain/${SETTINGS_FILE}; create it with bf brain init`);
  return vault;
}

/** An ASCII path has only one spelling, and joining thousands of them properly would take a tenth of a scan. */
function fileAt({ folder }: Vault, path: string): string {
  return /[\u0080-\uffff]/.test(path) ? pathOnDisk(folder, path) : `${folder}/${path}`;
}

export function exists(vault: Vault, path: string): boolean {
  return fs.lstatSync(fileAt(vault, path), { throwIfNoEntry: false }) !== undefined;
}

export function readText(vault: Vault, path: string, limit = 4 * MIB): string {
  return readDocument(fileAt(vault, path), limit);
}

/** What Syncthing, Dropbox, Nextcloud and Obsidian Sync call the loser of a conflict. */
export function isConflictCopy(name: string): boolean {
  return /\.sync-conflict-|\(.*conflict(ed)? copy.*\)|\(conflict.*\)|_conflict-\d/i.test(name);
}

/** The Markdown files of a folder, without `.md`, in an order that no file system can change. */
export function stemsIn({ folder }: Vault, path: string): string[] {
  const notes = markdownIn(join(folder, path)).filter((entry) => entry.isFile());
  return notes.map(({ name }) => name.slice(0, -".md".length)).sort();
}

export function markdownIn(folder: string): fs.Dirent[] {
  const entries = unlessMissing(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter(({ name }) => name.endsWith(".md") && name[0] !== ".");
}

export function scanSignals(vault: Vault, folder: string, stems = stemsIn(vault, folder)): Scan<Signal> {
  const movedOn = folder === INBOX ? (id: string) => `${PROCESSED}/${id}.md` : undefined;
  return scan(vault, { folder, stems, code: "signal-invalid", read: readSignal, movedOn });
}

export function scanRules(vault: Vault, stems = stemsIn(vault, "preferences")): Scan<Rule> {
  const movedOn = (id: string) => `retired/${id.replace(/^pref-/, "ret-")}.md`;
  return scan(vault, { folder: "preferences", stems, code: "preference-invalid", read: readRule, movedOn });
}

export function scanRetired(vault: Vault): Scan<Retired> {
  const stems = stemsIn(vault, "retired");
  return scan(vault, { folder: "retired", stems, code: "retired-invalid", read: readRetired });
}

interface Kind<Item> {
  folder: string;
  stems: string[];
  code: string;
  read(note: Note, path: string): Item;
  /** Where the original of a stray copy may be by now. */
  movedOn?(id: string): string;
}

function scan<Item extends { id: string }>(vault: Vault, kind: Kind<Item>): Scan<Item> {
  const items = new Map<string, Item>();
  const findings: VaultFinding[] = [];
  const isCopy = (id: string, stem: string) =>
    isConflictCopy(stem) || [`${kind.folder}/${id}.md`, kind.movedOn?.(id)].some(isThere);
  const isThere = (path?: string) => path !== undefined && exists(vault, path);

  for (const stem of kind.stems) {
    const path = `${kind.folder}/${stem}.md`;
    try {
      const item = kind.read(parseNote(readText(vault, path)), path);
      if (!isSafeId(item.id)) throw new Failure("has an id that cannot be a file's name");
      const isMisnamed = !isSameName(item.id, stem);
      const isStray = items.has(item.id) || (isMisnamed && isCopy(item.id, stem));
      if (!isStray) items.set(item.id, item);
      if (isMisnamed || isStray) findings.push(misnamed(path, item.id, isStray));
    } catch (cause) {
      findings.push(unreadable(path, cause, kind.code));
    }
  }
  return { items: [...items.values()].sort((a, b) => compare(a.id, b.id)), findings };
}

function misnamed(path: string, id: string, isCopy: boolean): VaultFinding {
  if (isCopy) return warning("duplicate-id", path, `is a copy of ${id}, and is not counted; merge or delete it`);
  return warning("id-filename-mismatch", path, `has the id ${id}; rename it to ${id}.md`);
}

function unreadable(path: string, cause: unknown, usualCode: string): VaultFinding {
  const code = cause instanceof InvalidValue && cause.key === "_status" ? "status-folder-mismatch" : usualCode;
  return error(code, path, `${describe(cause)}; fix it or move it away`);
}
