import { declared, requireEnabled } from "../../config/load.ts";
import { runTask, type TaskOptions } from "../../runtime/background/run-task.ts";
import { Failure } from "../../system/failure.ts";
import { openForRun, openRuntime } from "../context.ts";
import { describeChanges } from "../event-lines.ts";
import { type GlobalOptions, print } from "../output.ts";

export async function collect(name: string, options: GlobalOptions & TaskOptions) {
  const runtime = openRuntime(options, openForRun);
  const settings = declared(runtime.config().sensors, "sensor", name);
  requireEnabled(settings, `sensor ${name}`);
  const row = await runTask(runtime, { kind: "sensor", name, settings }, options);
  if (!row || row.error) throw new Failure(row?.error ?? "");
  const { dryRun = false } = options;
  print(options, { ...row, dry_run: dryRun }, () => `${describeChanges(row)}${dryRun ? " (dry run)" : ""}`);
}
