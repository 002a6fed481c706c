import { type DreamReport, dream as runDream } from "../../../preferences/dream/dream.ts";
import { initVault } from "../../../preferences/scaffold.ts";
import { listSnapshots } from "../../../preferences/snapshots/snapshots.ts";
import { upgrade as runUpgrade } from "../../../preferences/upgrade.ts";
import { requireOwner } from "../../../runtime/abilities/learning/brain-writes.ts";
import { withSmallHeap } from "../../../system/heap.ts";
import { plural } from "../../../system/text.ts";
import { fail, localTime, paragraphs, print, table } from "../../output.ts";
import { actorOf, confirm, printWithWarnings, required, type VaultOptions, vaultOf, vaultToRead } from "./vault.ts";

// The verbs that work on the vault as a whole.

export function init(options: VaultOptions) {
  print(options, initVault(vaultOf(options)), ({ path, created }) =>
    created.length > 0 ? `Created ${path}. Its _BRAIN.md says how it works.` : `${path} is already there.`,
  );
}

export async function dream(options: VaultOptions & { now?: number; dryRun?: boolean }) {
  const { now = Date.now(), dryRun, agent } = options;
  if (!dryRun) await requireOwner();
  const report = await withSmallHeap(() => runDream(vaultToRead(options), { now, dryRun, agent }));
  printWithWarnings(options, report, showDream);
}

function showDream(report: DreamReport): string {
  const rows = [
    ...report.new_unconfirmed.map((id) => ["new", id, report.principles[id] ?? ""]),
    ...report.confirmed.map((id) => ["confirmed", id]),
    ...report.retired.map(({ id, reason }) => ["retired", id, reason]),
    ...report.contradictions.map((topic) => ["contested", topic]),
  ];
  const undo = report.dry_run ? "This was a dry run." : `To undo it: bf brain rollback ${report.run_id}`;
  const summary = `${plural(report.moved_to_processed.length, "signal")} processed. ${undo}`;
  return paragraphs(table(rows), report.changed ? summary : "Nothing changed.");
}

interface RollbackOptions extends VaultOptions {
  id?: string;
  list?: boolean;
  forceRollback?: boolean;
  dryRun?: boolean;
}

export async function rollback(id: string | undefined, options: RollbackOptions) {
  const vault = vaultOf(options);
  if (options.list) return print(options, listSnapshots(vault), showSnapshots);
  const runId = required("the run's id (bf brain rollback --list shows them)", id, options.id);
  if (!options.dryRun) {
    await requireOwner();
    await confirm(options, `Put Brain/ back as it was before ${runId}?`);
  }
  // Imported late, so that a dream with nothing to do loads no archive library.
  const { rollback: restore } = await import("../../../preferences/snapshots/rollback.ts");
  const report = await restore(vault, { runId, now: Date.now(), force: options.forceRollback, dryRun: options.dryRun });
  const files = plural(report.changed_files, "file");
  printWithWarnings(options, report, ({ undo_run_id, drift }) =>
    undo_run_id
      ? `Put back ${files}. To undo that: bf brain rollback ${undo_run_id}`
      : [`It would put back ${files}.`, ...drift.map((path) => `changed since: Brain/${path}`)].join("\n"),
  );
}

function showSnapshots(snapshots: ReturnType<typeof listSnapshots>): string {
  const rows = snapshots.map(({ run_id, created_at, size_bytes }) => [
    run_id,
    localTime(created_at),
    plural(size_bytes, "byte"),
  ]);
  return table(rows) || "No snapshot has been taken.";
}

export async function upgrade(options: VaultOptions & { apply?: boolean; check?: boolean }) {
  const vault = vaultToRead(options);
  let plan = await runUpgrade(vault, false, actorOf(options));
  if (options.apply && plan.pending) {
    await requireOwner();
    await confirm(options, `Write ${plan.files.map(({ path }) => path).join(", ")}?`);
    plan = await runUpgrade(vault, true, actorOf(options));
  }
  const next = plan.pending ? "Add --apply to do this." : "Brain/ is up to date.";
  print(options, plan, ({ files }) => paragraphs(table(files.map(({ action, path }) => [action, path])), next));
  if (options.check && plan.pending) fail();
}
