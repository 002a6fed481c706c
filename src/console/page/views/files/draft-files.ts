import type { Uploaded } from "../../../routes/files.ts";
import { announce, announceFault } from "../../components/toast.tsx";
import { loadDraft, saveDraft, useDraft } from "../../data/draft.ts";
import { request } from "../../data/request.ts";
import { sharedValue } from "../../data/shared-value.ts";
import { randomHex } from "../../random.ts";
import { messageOf } from "../../words.ts";
import { upload } from "./upload.ts";

// The files of a message that is not sent yet. An upload goes on when its chat is left.

const MOST_FILES = 20;
const LARGEST_FILE = 20 * 1024 * 1024;
const REFUSALS_NAMED = 3;

export interface DraftFile {
  key: string;
  name: string;
  type: string;
  size: number;
  uploaded?: Uploaded;
  fault?: string;
}

export type SentFile = DraftFile & { uploaded: Uploaded };

/** By key. `done` runs from 0 to 1. */
export const underWay = new Map<string, { done: number; stop: AbortController }>();
const changes = sharedValue({});

const filesOf = (draft: string) => loadDraft<DraftFile[]>(`files of ${draft}`, []);

export function useDraftFiles(draft: string): DraftFile[] {
  changes.use();
  return useDraft<DraftFile[]>(`files of ${draft}`, [])[0];
}

function setFiles(draft: string, files: DraftFile[]): void {
  saveDraft(`files of ${draft}`, files.length > 0 ? files : undefined);
}

/** Empties the draft of its files. While one is not uploaded, it says so and gives undefined. */
export function takeFiles(draft: string): SentFile[] | undefined {
  const files = filesOf(draft);
  if (files.every((file): file is SentFile => file.uploaded !== undefined)) {
    setFiles(draft, []);
    return files;
  }
  const failed = files.find(({ key, uploaded }) => !uploaded && !underWay.has(key));
  if (failed) announceFault(`“${failed.name}” is not uploaded. Remove it, and attach it again.`);
  else announce("Not sent yet, since a file is still uploading.");
}

export const putBack = (draft: string, files: SentFile[]) => setFiles(draft, [...files, ...filesOf(draft)]);

export const asUpload = ({ uploaded, name, type }: SentFile) => ({ id: uploaded.id, name, type });

export function addFiles(draft: string, files: File[]): void {
  const refusals = files.flatMap((file) => {
    const why = whyRefused(draft, file);
    if (!why) void add(draft, file);
    return why ? `“${file.name}” was not attached, since ${why}.` : [];
  });
  if (refusals.length === 0) return;
  const others = refusals.length - REFUSALS_NAMED;
  announceFault(refusals.slice(0, REFUSALS_NAMED).join(" ") + (others > 0 ? ` Nor were ${others} more.` : ""));
}

function whyRefused(draft: string, { size }: File): string | undefined {
  if (size === 0) return "it is empty";
  if (size > LARGEST_FILE) return "it is over the limit of 20 MiB";
  return filesOf(draft).length >= MOST_FILES ? `a message takes at most ${MOST_FILES} files` : undefined;
}

async function add(draft: string, file: File): Promise<void> {
  const key = randomHex(12);
  const progress = { done: 0, stop: new AbortController() };
  underWay.set(key, progress);
  setFiles(draft, [...filesOf(draft), { key, name: file.name, type: file.type, size: file.size }]);
  const outcome = await upload(file, progress.stop.signal, (done) => {
    progress.done = done;
    changes.set({});
  }).then(
    (uploaded) => ({ uploaded }),
    (error) => ({ fault: messageOf(error) }),
  );
  underWay.delete(key);
  const files = filesOf(draft).map((one) => (one.key === key ? { ...one, ...outcome } : one));
  setFiles(draft, files);
}

export function removeFile(draft: string, { key, uploaded }: DraftFile): void {
  underWay.get(key)?.stop.abort();
  const files = filesOf(draft).filter((one) => one.key !== key);
  setFiles(draft, files);
  // What cannot be removed now is pruned later.
  if (uploaded) request(`uploads/${uploaded.id}/remove`, {}).catch(() => {});
}
