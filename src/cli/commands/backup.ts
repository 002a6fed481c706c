import { join } from "node:path";
import { backUp } from "../../runtime/backup/backup.ts";
import { restore as putBack } from "../../runtime/backup/restore.ts";
import { plural } from "../../system/text.ts";
import { formatTime } from "../../system/time.ts";
import { openRuntime, runtimeOptions } from "../context.ts";
import { type GlobalOptions, localTime, paragraphs, print } from "../output.ts";

export function backup(file: string | undefined, options: GlobalOptions) {
  const runtime = openRuntime(options);
  // Not in the brain, where Git or a harness would pick it up.
  const usual = join(runtime.brain.stateDir, "backups", `${formatTime(Date.now()).replace(/[-:]|\.\d+/g, "")}.db`);
  const result = backUp(runtime, file ?? usual);
  print(
    options,
    result,
    () =>
      `Saved the queue and ${plural(result.files, "state file")} in ${result.file}\nIt holds your messages, and no secrets.`,
  );
}

export function restore(file: string, options: GlobalOptions) {
  print(options, putBack(runtimeOptions(options), file), ({ created, uncertain, replaced }) =>
    paragraphs(
      `Restored the backup of ${localTime(created)}. What it replaced is in ${replaced}`,
      uncertain > 0 &&
        `${plural(uncertain, "unfinished item")} may have happened since. Retry or cancel each with bf queue.`,
    ),
  );
}
