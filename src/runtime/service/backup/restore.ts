import fs from "node:fs";
import { dirname, join } from "node:path";
import { isPlainPath } from "../../../preferences/writes/obstacles.ts";
import { listPrograms } from "../../../programs/folder.ts";
import { programStatus } from "../../../programs/lifecycle.ts";
import { checkBackup, type OpenBackup, readBackup, stripBackup } from "../../../queue/backup.ts";
import { deliveriesInState, moveDelivery } from "../../../queue/deliveries.ts";
import { claimedJobs, jobsInState } from "../../../queue/job-queries.ts";
import { moveJob, moveToGroup, releaseCancelled } from "../../../queue/jobs.ts";
import { releaseLeases } from "../../../queue/leases.ts";
import { doubtEarlierMessages } from "../../../queue/loss.ts";
import { closeIntoOneFile, isInUse, queueFile } from "../../../queue/open.ts";
import { currentQuestions, leaveQuestion } from "../../../queue/questions.ts";
import { dropAllSessions } from "../../../queue/sessions.ts";
import type { Tx } from "../../../queue/store.ts";
import { describe, Failure, isShortage } from "../../../system/failure.ts";
import { flush, ignoreInGit, unlessMissing, writeAtomic } from "../../../system/files.ts";
import { tryLock } from "../../../system/lock.ts";
import { formatTime } from "../../../system/time.ts";
import { ABILITIES } from "../../abilities/all.ts";
import { COPIES } from "../../abilities/files/copies.ts";
import { doubtProgramOrders } from "../../abilities/programs/orders.ts";
import type { Needs } from "../../jobs/context.ts";
import { createRuntime, type RuntimeOptions } from "../runtime.ts";
import { BRAIN_FOLDERS, IGNORE_FILES, STATE_FOLDERS } from "./backup.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "report">;

const DOUBT = "it was unfinished when the restored backup was made, and may have been done since";

/** Puts a backup in place of the queue and the state files, which are set aside and not removed. */
export function restore(options: RuntimeOptions, file: string) {
  const { brain } = options;
  const lock = tryLock(join(brain.stateDir, "watch.lock"));
  const staged = join(brain.stateDir, "restoring");
  if (!lock) throw new Failure("bf watch is running; stop it, restore, and start it again");
  try {
    const running = listPrograms(brain.root).find((name) => programStatus(brain, name).state === "running");
    if (running) throw new Failure(`program ${running} is running; stop it with bf program stop ${running}`);
    const created = unpack(file, staged);
    if (isInUse(brain.stateDir)) throw new Failure("another bf is using the queue; let it finish, then restore");
    const brain_files = readBackup(queueFile(staged), (backup) => restoreBrainFiles(backup, brain.root));
    stripBackup(queueFile(staged));
    const runtime = createRuntime({ ...options, brain: { ...brain, stateDir: staged } });
    const uncertain = runtime.store.commit((tx) => doubtUnfinished(tx, runtime));
    closeIntoOneFile(runtime.store);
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
  try {
    checkBackup(queueFile(staged));
    return readBackup(queueFile(staged), (backup) => {
      requireBelow(BRAIN_FOLDERS, backup.paths("brain"), "the brain's records and attachments");
      requireBelow([...STATE_FOLDERS, COPIES], backup.paths("state"), "the state folder");
      for (const path of backup.paths("state")) {
        const { content, mode } = backup.read("state", path);
        writeAtomic(join(staged, path), content, { mode: (mode ?? 0o600) & 0o777 });
      }
      return backup.created;
    });
  } catch (error) {
    if (isShortage(error)) throw error;
    // SQLite's complaint names our copy, and its remedy is to restore a backup.
    const detail = describe(error).includes(staged) ? "" : ` (${describe(error)})`;
    throw new Failure(`${file} is damaged, or is not a backup made by bf${detail}; nothing was changed`);
  }
}

function requireBelow(folders: string[], paths: string[], name: string): void {
  const isBelow = (path: string) => isPlainPath(path) && folders.some((folder) => path.startsWith(`${folder}/`));
  if (!paths.every(isBelow)) throw new Failure(`it contains a path outside ${name}`);
}

/** Writes those that the brain lacks, and gives their number. A file that is there may be newer, and so stays. */
function restoreBrainFiles(backup: OpenBackup, root: string): number {
  const paths = backup.paths("brain");
  // First, so that Git never sees what follows.
  for (const path of paths.filter((one) => IGNORE_FILES.includes(one))) {
    const patterns = Buffer.from(backup.read("brain", path).content).toString().split(/\r?\n/);
    for (const pattern of patterns.filter(Boolean)) ignoreInGit(dirname(join(root, path)), pattern);
  }
  const missing = paths.filter((path) => !fs.lstatSync(join(root, path), { throwIfNoEntry: false })?.size);
  for (const path of missing) writeAtomic(join(root, path), backup.read("brain", path).content);
  return missing.length;
}

/** Whatever was unfinished when the backup was made may have been done since, so only a person may repeat it. */
function doubtUnfinished(tx: Tx, runtime: Dependencies): number {
  const groups = [...runtime.config().assistants.keys(), ""];
  for (const ability of ABILITIES) {
    ability.sendDue?.(runtime, groups);
    ability.admitDue?.(runtime, groups);
  }
  doubtProgramOrders(tx, runtime);
  doubtEarlierMessages(tx, tx.now);
  releaseLeases(tx);
  // Each has gone on since, or been dropped for what it holds.
  dropAllSessions(tx);
  // A yes that the backup holds may have been used since.
  for (const { job } of currentQuestions(tx)) leaveQuestion(tx, job);
  for (const job of claimedJobs(tx)) if (job.state === "cancelled") releaseCancelled(tx, job);
  const jobs = jobsInState(tx, "queued", "running", "failed");
  const deliveries = deliveriesInState(tx, "pending", "sending", "failed");
  const doubt = { state: "uncertain", owner: null, error: DOUBT } as const;
  for (const job of jobs) moveJob(tx, moveToGroup(tx, job), doubt);
  for (const delivery of deliveries) moveDelivery(tx, delivery, doubt);
  return jobs.length + deliveries.length;
}

/** The queue goes last and in one step, so a kill leaves the old one or the new one, and never none. */
function swap(stateDir: string, staged: string): string {
  const aside = fs.mkdtempSync(join(stateDir, "replaced-"));
  for (const name of [...STATE_FOLDERS, COPIES, "queue.db-shm", "queue.db-wal"]) {
    unlessMissing(() => fs.renameSync(join(stateDir, name), join(aside, name)));
    unlessMissing(() => fs.renameSync(join(staged, name), join(stateDir, name)));
  }
  unlessMissing(() => fs.linkSync(queueFile(stateDir), queueFile(aside)));
  fs.renameSync(queueFile(staged), queueFile(stateDir));
  flush(stateDir);
  return aside;
}
