import { join } from "node:path";
import { claimBrain } from "../../config/state-folder.ts";
import { backUp } from "../../runtime/service/backup/backup.ts";
import { restore as putBack } from "../../runtime/service/backup/restore.ts";
import { plural } from "../../system/text.ts";
import { formatTime } from "../../system/time.ts";
import { openRuntime, runtimeOptions } from "../context.ts";
import { type GlobalOptions, localTime, paragraphs, print, printError } from "../output.ts";

export function backup(file: string | undefined, options: GlobalOptions) {
  const runtime = openRuntime(options);
  // Not in the brain, where Git or a harness would pick it up.
  const usual = join(runtime.brain.stateDir, "backups", `${formatTime(Date.now()).replace(/[-:]|\.\d+/g, "")}.db`);
  const result = backUp(runtime, file ?? usual);
  for (const path of result.skipped)
    printError(`${path} is a symbolic link or over 256 MiB, so the backup does not contain it`);
  const memory = plural(result.brain_files, "record or attachment", "records and attachments");
  const saved = `Saved the queue, ${plural(result.files, "state file")} and ${memory} in ${result.file}`;
  print(options, result, () => `${saved}\nIt contains your messages, and no secrets.`);
}

export function restore(file: string, options: GlobalOptions) {
  print(options, putBack(runtimeOptions(options, claimBrain), file), ({ created, uncertain, brain_files, replaced }) =>
    paragraphs(
      `Restored the backup of ${localTime(created)}. What it replaced is in ${replaced}`,
      brain_files > 0 &&
        `Put back ${plural(brain_files, "record or attachment", "records and attachments")} that the brain lacked.`,
      uncertain > 0 &&
        `${plural(uncertain, "unfinished item")} may have happened since. Retry or cancel each with bf queue.`,
    ),
  );
}
