import { dryRun, runManually } from "../../runtime/manual.ts";
import type { RunRow } from "../../runtime/rows.ts";
import { openRuntime } from "../context.ts";
import { fail, type GlobalOptions, print } from "../output.ts";
import { readStdin } from "../stdin.ts";
import { undelivered } from "../trouble.ts";

export async function run(name: string, options: GlobalOptions & { stdin?: boolean; dryRun?: boolean }) {
  const input = options.stdin ? await readStdin() : undefined;
  const row = await (options.dryRun ? dryRun : runManually)(openRuntime(options), name, input);
  const trouble = troubleOf(row);
  const result = { ok: !trouble, dry_run: options.dryRun ?? false, assistants: [row] };
  print(options, result, () => (row.status === "ran" ? row.text || `${name} had nothing to say.` : ""));
  if (trouble) fail(trouble);
}

function troubleOf({ assistant, job, state, error, delivery }: RunRow): string | undefined {
  if (!error) return delivery && undelivered(delivery);
  if (!job || state === "cancelled") return `assistant ${assistant}: ${error}`;
  const next = state === "queued" ? "bf watch or bf update will try again" : `inspect bf queue ${job.slice(0, 8)}`;
  return `assistant ${assistant}: ${error}; ${next}`;
}
