import * as z from "zod";
import { describe, Failure } from "../../../system/failure.ts";
import { sha256 } from "../../../system/ids.ts";
import { applyPatch, isEmptyPatch, linesOf, patchBetween } from "../../../system/line-patch.ts";
import { abbreviateHome } from "../../../system/paths.ts";
import { optional } from "../../../system/shape.ts";
import { KIB, MIB, plural, shorten } from "../../../system/text.ts";
import { currentText, type FileEdit } from "../../jobs/file-edits.ts";
import type { ChangeKind } from "../changes/kind.ts";
import { defineTool, type ToolCall } from "../tool.ts";
import { editBetween, requireEditable, textToEdit, undoEdit } from "./edits.ts";
import { requireNoteAuthority } from "./note-authority.ts";
import { isSameNote, notesBeside, writablePath } from "./note-paths.ts";
import { appendTo, describeEdit, replaceIn } from "./note-text.ts";

const MOST_WRITTEN = 64 * KIB;
const LARGEST_NOTE = MIB;
/** A longer note is not shown whole, and so cannot be replaced whole. */
const MOST_SHOWN = 16 * KIB;

export const noteChange: ChangeKind<FileEdit, FileEdit> = {
  name: "note",

  commit(tx, run, edit) {
    const path = writablePath(run, edit.path);
    const before = textToEdit(run.runtime.brain.root, tx, { ...edit, path });
    const { write, reverse } = editBetween({ path }, before, linesOf(applyPatch(before ?? "", edit.patch)));
    return { write, undo: reverse };
  },

  undo: undoEdit,
};

const path = z.string().describe("Such as notes/shopping.md.");

export const writeNote = defineTool({
  name: "write_note",
  description:
    "Writes a new Markdown note or list. To change one that exists, use edit_note. " +
    "Everyone who shares this assistant can read the notes; what one person wants kept private goes to remember.",
  input: z.strictObject({
    path,
    text: z.string(),
    overwrite: optional(z.string()).describe("To replace a whole note: the code that a refusal gave you."),
  }),
  run(call, { path, text, overwrite }) {
    requireWithinLimit(text);
    if (!text.trim()) throw new Failure("the text is empty; to remove lines, use edit_note");
    const note = openNote(call, path);
    if (note.saved?.trim() && overwrite !== codeOf(note.lines)) throw new Failure(whyNotOverwritten(note));
    return stageNote(call, note, linesOf(text));
  },
});

export const editNote = defineTool({
  name: "edit_note",
  description:
    "Adds to a note or list, and changes or removes parts of it, in one call. " +
    "It answers with the note as it will be, which read shows only after your reply.",
  input: z.strictObject({
    path,
    add: optional(z.string()).describe('Lines for the end, such as "- [ ] milk".'),
    replace: optional(z.array(z.strictObject({ old: z.string(), new: z.string() }))).describe(
      'Each `old` is exact text that occurs once. An empty `new` removes it; "[ ] milk" to "[x] milk" ticks it off.',
    ),
  }),
  run(call, { path, add = "", replace = [] }) {
    if (!add && replace.length === 0) throw new Failure("give add or replace; to see a note, use read");
    requireWithinLimit(add + replace.map((one) => one.new).join(""));
    const note = openNote(call, path);
    if (note.saved === undefined && note.lines.length === 0) throw new Failure(whyMissing(call, note));
    const after = appendTo(withReplacements(note, replace), add);
    return { ...stageNote(call, note, after), note: shown(after) };
  },
});

interface Note {
  path: string;
  /** Its text without this run's changes. */
  saved: string | undefined;
  /** With them. */
  lines: string[];
}

function openNote(call: ToolCall, given: string): Note {
  const { runtime, staged } = call;
  requireNoteAuthority(call, given.trim());
  const path = writablePath(call, given.trim());
  const saved = currentText(runtime.brain.root, runtime.store, path, "edit");
  const patch = staged.find(noteChange, path)?.patch;
  return { path, saved, lines: linesOf(patch ? applyPatch(saved ?? "", patch) : (saved ?? "")) };
}

/** Undefined unless this run has changed the note at `file`. */
export function stagedNoteText({ runtime, staged }: ToolCall, file: string): string | undefined {
  const { root } = runtime.brain;
  const edit = staged.list(noteChange).find(({ path }) => isSameNote(root, path, file));
  return edit && applyPatch(currentText(root, runtime.store, edit.path, "edit") ?? "", edit.patch);
}

function withReplacements({ lines }: Note, replacements: { old: string; new: string }[]): string[] {
  try {
    return replacements.reduce((edited, one) => replaceIn(edited, one.old, one.new), lines);
  } catch (error) {
    throw new Failure(`${describe(error)}. This call changed nothing. The note says:\n${shown(lines)}`);
  }
}

function stageNote({ runtime, staged }: ToolCall, { path, saved }: Note, lines: string[]): object {
  if (sizeOf(lines) > LARGEST_NOTE) throw new Failure("a note may grow to 1 MiB; start another with write_note");
  requireEditable(runtime.brain.root, path);
  const before = linesOf(saved ?? "");
  const patch = patchBetween(before, lines);
  if (isEmptyPatch(patch)) {
    staged.remove(noteChange, path);
    return { result: "That leaves the note as it was." };
  }
  const receipt =
    saved === undefined
      ? `Wrote ${abbreviateHome(path)} (${plural(lines.length, "line")})`
      : `Changed ${abbreviateHome(path)}: ${describeEdit(before, lines)}`;
  return staged.put(noteChange, { key: path, receipt, data: { path, patch } });
}

/** The code comes only with the text, so a model that gives it has seen what it replaces. */
function whyNotOverwritten({ path, lines }: Note): string {
  if (sizeOf(lines) > MOST_SHOWN) return `${path} exists, and is too long to replace whole; change it with edit_note`;
  const remedy = `change it with edit_note, or replace it by calling again with overwrite: "${codeOf(lines)}"`;
  return `${path} exists; ${remedy}. It says:\n${shown(lines)}`;
}

function whyMissing({ runtime }: ToolCall, { path }: Note): string {
  const others = shorten(notesBeside(runtime.brain.root, path).join(", "), 1000);
  return `there is no ${path}; start it with write_note${others && `, unless you mean one of: ${others}`}`;
}

function requireWithinLimit(text: string): void {
  if (Buffer.byteLength(text) <= MOST_WRITTEN) return;
  throw new Failure("one call writes at most 64 KiB; write the first part, and add the rest with edit_note");
}

function shown(lines: string[]): string {
  const text = lines.join("\n");
  return sizeOf(lines) > MOST_SHOWN ? `(Only its end. Use read for the rest.)\n…${text.slice(-2 * KIB)}` : text;
}

function codeOf(lines: string[]): string {
  return sha256(lines.join("\n")).slice(0, 8);
}

function sizeOf(lines: string[]): number {
  return Buffer.byteLength(lines.join("\n"));
}
