import { requireEnabled } from "../../config/load.ts";
import { findPeriodic, type Periodic } from "../../runtime/background/periodic.ts";
import { type Dependencies, type PeriodicOptions, runPeriodic } from "../../runtime/background/run-periodic.ts";
import { howToAnswer } from "../../runtime/reports/questions.ts";
import type { RunRow } from "../../runtime/reports/rows.ts";
import { dryRun, runManually } from "../../runtime/service/manual.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { Failure } from "../../system/failure.ts";
import { logPath } from "../../system/log.ts";
import { openForRun, openRuntime } from "../context.ts";
import { fail, type GlobalOptions, print } from "../output.ts";
import { readStdin } from "../stdin.ts";
import { undelivered } from "../undelivered.ts";

interface Options extends GlobalOptions {
  stdin?: boolean;
  dryRun?: boolean;
}

export async function run(name: string, options: Options) {
  const input = options.stdin ? await readStdin() : undefined;
  const runtime = openRuntime(options, openForRun);
  const periodic = findPeriodic(runtime.config(), name);
  if (periodic?.kind === "sensor") throw new Failure(`${name} is a sensor; run it with bf collect ${name}`);
  if (periodic) await runRoutine(runtime, periodic, { dryRun: options.dryRun, stdin: input }, options);
  else await runAssistant(runtime, name, input, options);
}

async function runRoutine(runtime: Dependencies, periodic: Periodic, run: PeriodicOptions, options: Options) {
  requireEnabled(periodic.settings, `routine ${periodic.name}`);
  const row = await runPeriodic(runtime, periodic, run);
  const result = { ok: !row?.error, dry_run: run.dryRun ?? false, routines: [row] };
  print(options, result, () => (result.ok ? `${periodic.name} ran. Its output is in ${logPath(periodic.name)}.` : ""));
  if (row?.error) fail(row.error);
}

async function runAssistant(runtime: Runtime, name: string, input: string | undefined, options: Options) {
  const row = await (options.dryRun ? dryRun : runManually)(runtime, name, input);
  const problem = problemOf(row);
  const result = { ok: !problem, dry_run: options.dryRun ?? false, assistants: [row] };
  print(options, result, () => (row.status === "ran" ? row.text || `${name} had nothing to say.` : ""));
  if (problem) fail(problem);
}

function problemOf({ assistant, job, state, error, delivery, question }: RunRow): string | undefined {
  if (question) return `${howToAnswer(assistant, question)}; bf watch or bf update then goes on`;
  if (!error) return delivery && undelivered(delivery);
  if (!job || state === "cancelled") return `assistant ${assistant}: ${error}`;
  const next = state === "queued" ? "bf watch or bf update will try again" : `see bf queue ${job.slice(0, 8)}`;
  return `assistant ${assistant}: ${error}; ${next}`;
}
