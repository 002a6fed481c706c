// Which changes to files have reached the disk. It promises no more than POSIX does: a file's content is safe once the
// file is flushed, and its name once its folder is. A rename is kept whole or not at all.
import fs from "node:fs";
import { basename, dirname, join, relative } from "node:path";

const EMPTY = Buffer.alloc(0);

const newFile = () => ({ content: EMPTY, stored: EMPTY, writes: 0, storedWrites: 0 });
const newFolder = () => ({ entries: new Map(), stored: new Map(), unflushed: [] });

function setEntry(entries, name, node) {
  if (node) entries.set(name, node);
  else entries.delete(name);
}

export class FileCache {
  #root;
  #top = newFolder();
  /** The changes to folders since the last power cut, in order: `{edits: [{folder, name, node}], isFlushed}`. */
  #changes = [];

  /** It knows nothing of what `root` already holds, nor of the files that SQLite makes. */
  constructor(root) {
    this.#root = root;
  }

  find(path) {
    const names = relative(this.#root, path).split("/").filter(Boolean);
    return names.reduce((node, name) => node?.entries?.get(name), this.#top);
  }

  madeFolder(path) {
    if (this.find(path) || !path.startsWith(this.#root)) return;
    this.madeFolder(dirname(path));
    this.#change([path, newFolder()]);
  }

  wrote(path) {
    const file = this.find(path) ?? newFile();
    if (file.writes++ === 0) this.#change([path, file]);
    file.content = fs.readFileSync(path);
  }

  copied(path) {
    if (!fs.lstatSync(path).isDirectory()) return this.wrote(path);
    this.madeFolder(path);
    for (const name of fs.readdirSync(path)) this.copied(join(path, name));
  }

  renamed(from, to) {
    if (this.find(from)) this.#change([from, undefined], [to, this.find(from)]);
  }

  removed(path) {
    if (this.find(path)) this.#change([path, undefined]);
  }

  /** Gives the function that ends the flush, which covers only what is written by now. */
  beginFlush(node) {
    const { content, writes } = node;
    const changes = [...(node.unflushed ?? [])];
    return () => {
      if (writes > node.storedWrites) Object.assign(node, { stored: content, storedWrites: writes });
      for (const change of changes) change.isFlushed = true;
      node.unflushed &&= node.unflushed.filter(({ isFlushed }) => !isFlushed);
    };
  }

  /** Sets the real files back. `survivors(n)` says how many of n unflushed things reached the disk anyway. */
  cutPower(survivors) {
    const unflushed = this.#changes.filter(({ isFlushed }) => !isFlushed);
    const lost = new Set(unflushed.slice(survivors(unflushed.length)));
    for (const { edits } of this.#changes.filter((change) => !lost.has(change))) {
      for (const { folder, name, node } of edits) setEntry(folder.stored, name, node);
    }
    this.#changes = [];
    restoreFolder(this.#root, this.#top, survivors);
  }

  #change(...pairs) {
    const edits = pairs.map(([path, node]) => ({ folder: this.find(dirname(path)), name: basename(path), node }));
    const change = { edits, isFlushed: false };
    this.#changes.push(change);
    for (const { folder, name, node } of edits) {
      setEntry(folder.entries, name, node);
      folder.unflushed.push(change);
    }
  }
}

function restoreFolder(path, folder, survivors, isMissing = false) {
  if (isMissing) fs.mkdirSync(path);
  for (const [name, node] of folder.entries) {
    if (folder.stored.get(name) !== node) fs.rmSync(join(path, name), { recursive: true, force: true });
  }
  for (const [name, node] of folder.stored) {
    const restore = node.entries ? restoreFolder : restoreFile;
    restore(join(path, name), node, survivors, isMissing || folder.entries.get(name) !== node);
  }
  Object.assign(folder, { entries: new Map(folder.stored), unflushed: [] });
}

function restoreFile(path, file, survivors, isMissing) {
  const content = survivingContent(file, survivors);
  if (isMissing || content !== file.content) fs.writeFileSync(path, content);
  Object.assign(file, { content, stored: content });
}

/** An append may be cut short. So may a rewrite, unless the old content is still there. */
function survivingContent({ content, stored }, survivors) {
  if (content === stored) return content;
  const intact = content.subarray(0, stored.length).equals(stored) ? stored.length : 0;
  const more = survivors(content.length - intact);
  return more === 0 ? stored : content.subarray(0, intact + more);
}
