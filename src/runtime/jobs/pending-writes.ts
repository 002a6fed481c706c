import { VaultIsBusy } from "../../preferences/changes.ts";
import { type Lessons, writeLessons } from "../../preferences/lessons.ts";
import { vaultAt } from "../../preferences/vault.ts";
import type { Queue } from "../../queue/open.ts";
import { addPendingWrite, completeWrite, pendingWrites } from "../../queue/pending-writes.ts";
import { publishRunRecord } from "../../records/run-records.ts";
import type { BrainRecord } from "../../records/store.ts";
import { describe } from "../../system/failure.ts";
import { noteInLog } from "../../system/log.ts";
import type { Runtime } from "../service/runtime.ts";

// A dream holds the vault for longer than watch may stand still. What it keeps out stays owed.
const VAULT_WAIT = 500;

type PendingWrite = { source: string; record: BrainRecord; keep?: number } | { lessons: Lessons; refusals: string[] };

export function queueWrite(queue: Queue, owed: PendingWrite): void {
  addPendingWrite(queue, owed);
}

/** Writes the files that settled jobs still owe. Writing one twice is harmless, and one that fails stays owed. */
export function applyPendingWrites({ queue, brain, problems }: Runtime): void {
  let failure: string | undefined;
  let isVaultBusy = false;
  for (const { seq, write } of pendingWrites<PendingWrite>(queue)) {
    // Lessons keep their order, since a stance is read against the signals before it.
    if (isVaultBusy && "lessons" in write) continue;
    try {
      applyWrite(brain.root, write);
      queue.withoutFlush(() => completeWrite(queue, seq));
    } catch (error) {
      const what = "record" in write ? "a run's record" : "what a run learned";
      if (error instanceof VaultIsBusy) isVaultBusy = true;
      else failure ??= `${what} waits in the queue, since it cannot be written: ${describe(error)}`;
    }
  }
  if (failure) problems.raise("pass", "records", failure);
  else problems.clear("pass", "records");
}

function applyWrite(root: string, owed: PendingWrite): void {
  if ("record" in owed) {
    publishRunRecord(root, owed.source, owed.record, owed.keep);
    return;
  }
  const { lessons } = owed;
  const refusals = [...owed.refusals, ...writeLessons(vaultAt(root), lessons, VAULT_WAIT)];
  for (const reason of refusals) noteInLog(root, lessons.agent, `a signal or report was refused: ${reason}`);
}
