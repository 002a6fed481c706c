import fs from "node:fs";
import { join } from "node:path";
import { isPlainPath } from "../../../preferences/changes.ts";
import { listPrograms } from "../../../programs/folder.ts";
import { lifeOf } from "../../../programs/life.ts";
import { moveDelivery, selectDeliveries } from "../../../queue/deliveries.ts";
import { moveJob, moveToGroup, releaseCancelled, selectJobs } from "../../../queue/jobs.ts";
import { doubtEarlierMessages } from "../../../queue/loss.ts";
import { isInUse, type Queue, queueFile } from "../../../queue/open.ts";
import { describe, Failure } from "../../../system/failure.ts";
import { flush, unlessMissing, writeAtomic } from "../../../system/files.ts";
import { tryLock } from "../../../system/lock.ts";
import { Database } from "../../../system/sqlite.ts";
import { formatTime } from "../../../system/time.ts";
import { sendDueReminders } from "../../abilities/reminders/reminders.ts";
import { admitWakes } from "../../abilities/wakes/due.ts";
import { createRuntime, type Runtime, type RuntimeOptions } from "../runtime.ts";
import { STATE_FOLDERS } from "./backup.ts";
import { brainFilesIn, restoreBrainFiles } from "./brain-files.ts";

const DOUBT = "it was unfinished in a restored backup, and may have happened since";

/** Puts a backup in place of the queue and the state files, which are set aside and not removed. */
export function restore(options: RuntimeOptions, file: string) {
  const { brain } = options;
  const lock = tryLock(join(brain.stateDir, "watch.lock"));
  const staged = join(brain.stateDir, "restoring");
  if (!lock) throw new Failure("bf watch is running; stop it, restore, and start it again");
  try {
    const running = listPrograms(brain.root).find((name) => lifeOf(brain, name).state === "running");
    if (running) throw new Failure(`program ${running} is running; stop it with bf program stop ${running}`);
    const created = unpack(file, staged);
    const runtime = createRuntime({ ...options, brain: { ...brain, stateDir: staged } });
    const uncertain = runtime.queue.transaction(() => doubtUnfinished(runtime));
    runtime.queue.exec("PRAGMA journal_mode = DELETE");
    runtime.queue.close();
    if (isInUse(brain.stateDir)) throw new Failure("another bf is using the queue; let it finish, then restore");
    const brain_files = moveIntoBrain(staged, brain.root);
    return { file, created: formatTime(created), uncertain, brain_files, replaced: swap(brain.stateDir, staged) };
  } finally {
    fs.rmSync(staged, { recursive: true, force: true });
    lock.release();
  }
}

/** Checks all of the backup before anything is replaced, and gives the time it was made. */
function unpack(file: string, staged: string): number {
  fs.rmSync(staged, { recursive: true, force: true });
  fs.mkdirSync(staged, { mode: 0o700 });
  fs.copyFileSync(file, queueFile(staged));
  fs.chmodSync(queueFile(staged), 0o600);
  const backup = new Database(queueFile(staged));
  try {
    if (backup.value("PRAGMA integrity_check") !== "ok") throw new Failure("it fails SQLite's check");
    const created = backup.value<number>("SELECT created FROM backup") ?? 0;
    for (const path of backup.column<string>("SELECT path FROM backup_files")) extract(backup, path, staged);
    brainFilesIn(backup);
    backup.exec("DROP TABLE backup; DROP TABLE backup_files");
    return created;
  } catch (error) {
    throw new Failure(`${file} is damaged, or is no backup of bf's (${describe(error)}); nothing was changed`);
  } finally {
    backup.close();
  }
}

function extract(backup: Database, path: string, staged: string): void {
  if (!isPlainPath(path) || !STATE_FOLDERS.some((folder) => path.startsWith(`${folder}/`))) {
    throw new Failure("it holds a path outside the state folder");
  }
  const row = backup.get<{ mode: number; content: Uint8Array | null }>(
    "SELECT mode, content FROM backup_files WHERE path = ?",
    path,
  );
  writeAtomic(join(staged, path), row?.content ?? "", { mode: (row?.mode ?? 0o600) & 0o777 });
}

/** Gives how many files the brain lacked. */
function moveIntoBrain(staged: string, root: string): number {
  const backup = new Database(queueFile(staged));
  try {
    const count = restoreBrainFiles(backup, root);
    backup.exec("DROP TABLE IF EXISTS backup_brain_files");
    backup.exec("VACUUM");
    return count;
  } finally {
    backup.close();
  }
}

/** Whatever was owed when the backup was made may have been done since, so only a person may repeat it. */
function doubtUnfinished(runtime: Runtime): number {
  const { queue, clock } = runtime;
  const assistants = [...runtime.config().assistants.keys(), ""];
  sendDueReminders(runtime, assistants);
  admitWakes(runtime, assistants);
  doubtEarlierMessages(queue, clock.now());
  queue.exec("DELETE FROM leases");
  return doubtJobs(queue, clock.now()) + doubtDeliveries(queue, clock.now());
}

function doubtJobs(queue: Queue, now: number): number {
  for (const job of selectJobs(queue, "WHERE state = 'cancelled' AND owner IS NOT NULL"))
    releaseCancelled(queue, job, now);
  const jobs = selectJobs(queue, "WHERE finished IS NULL AND state <> 'uncertain'");
  for (const job of jobs) {
    moveToGroup(queue, job);
    moveJob(queue, job, { state: "uncertain", owner: null, error: DOUBT }, now);
  }
  return jobs.length;
}

function doubtDeliveries(queue: Queue, now: number): number {
  const deliveries = selectDeliveries(queue, "WHERE finished IS NULL AND state <> 'uncertain'");
  for (const delivery of deliveries)
    moveDelivery(queue, delivery, { state: "uncertain", owner: null, error: DOUBT }, now);
  return deliveries.length;
}

/** The queue goes last and in one step, so a kill leaves the old one or the new one, and never none. */
function swap(stateDir: string, staged: string): string {
  const aside = fs.mkdtempSync(join(stateDir, "replaced-"));
  for (const name of [...STATE_FOLDERS, "queue.db-shm", "queue.db-wal"]) {
    unlessMissing(() => fs.renameSync(join(stateDir, name), join(aside, name)));
    unlessMissing(() => fs.renameSync(join(staged, name), join(stateDir, name)));
  }
  unlessMissing(() => fs.linkSync(queueFile(stateDir), queueFile(aside)));
  fs.renameSync(queueFile(staged), queueFile(stateDir));
  flush(stateDir);
  return aside;
}
