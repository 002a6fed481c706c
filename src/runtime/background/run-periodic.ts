import { secretValues } from "../../config/secrets.ts";
import { type Changes, mergeRecords } from "../../records/merge.ts";
import { describe, Failure } from "../../system/failure.ts";
import { tryLock } from "../../system/lock.ts";
import { appendLog } from "../../system/log.ts";
import { formatWindow, type Window } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import type { PeriodicRow } from "../jobs/events.ts";
import { coverageAfter, reopenLostWindows } from "./lost-records.ts";
import {
  clockWentBack,
  loadPeriodicProgress,
  longWindowsAfter,
  nextPeriodicRun,
  type Periodic,
  type PeriodicProgress,
  periodicFile,
  periodicWindow,
  rewind,
  savePeriodicProgress,
} from "./periodic.ts";

export type Dependencies = Needs<"brain" | "clock" | "processes" | "stopping">;

export const ALREADY_RUNNING = "it is already running; try again when it has finished";

export interface PeriodicOptions {
  since?: number;
  until?: number;
  /** Runs the command, and changes neither records nor progress. */
  dryRun?: boolean;
  allowRemoval?: boolean;
  stdin?: string;
  /** Skips the run if another process has made it in the meantime. */
  onlyIfDue?: boolean;
}

/** Runs a sensor or a routine, unless another process is running it. Never rejects. */
export async function runPeriodic(
  runtime: Dependencies,
  periodic: Periodic,
  options: PeriodicOptions = {},
): Promise<PeriodicRow | undefined> {
  const { kind, name } = periodic;
  try {
    const lock = tryLock(periodicFile(runtime, periodic, "lock"));
    if (!lock && options.onlyIfDue) return undefined;
    if (!lock) throw new Failure(ALREADY_RUNNING);
    const result = await runLocked(runtime, periodic, options).finally(() => lock.release());
    return result && { [kind]: name, status: "ran", ...result, error: null };
  } catch (error) {
    return { [kind]: name, status: "failed", error: `${kind} ${name}: ${describe(error)}` };
  }
}

async function runLocked(runtime: Dependencies, periodic: Periodic, options: PeriodicOptions) {
  // A killed bf frees the lock, but may have left its sensor running.
  await runtime.processes.endOrphans();
  const now = runtime.clock.now();
  const save = (next: PeriodicProgress) => options.dryRun || savePeriodicProgress(runtime, periodic, next);
  const stored = loadPeriodicProgress(runtime, periodic);
  const progress = rewind(periodic, reopenLostWindows(runtime, periodic, stored), now);
  // Saved first, since a run that is killed halfway leaves a folder that no longer shows the loss.
  if (clockWentBack(stored, now) || progress.storedSince !== stored.storedSince) save(progress);
  if (options.onlyIfDue && nextPeriodicRun(periodic, progress, now) > now) return undefined;
  const usual = periodicWindow(periodic, progress, now);
  const window = { start: options.since ?? usual.start, end: options.until ?? usual.end };
  if (window.start > window.end)
    throw new Failure("the time that it is to cover would end before it starts; give an earlier --since");
  try {
    const changes = await execute(runtime, periodic, window, { ...options, now });
    // A window chosen by hand counts only if it leaves no gap.
    const coversTheUsual = window.start <= usual.start && window.end >= usual.end;
    save({
      ...progress,
      ...(coversTheUsual && { end: now, ran: now, longWindows: longWindowsAfter(progress, now) }),
      ...coverageAfter(runtime, periodic, progress, window, options.since !== undefined),
      succeeded: now,
      failures: undefined,
      error: undefined,
      warnings: changes?.warnings,
    });
    return { ...formatWindow(window), ...changes };
  } catch (error) {
    const failures = (progress.failures ?? 0) + 1;
    const failed = { ...progress, ran: runtime.clock.now(), failures, error: describe(error) };
    if (!runtime.stopping.aborted) save(failed);
    throw error;
  }
}

async function execute(
  runtime: Dependencies,
  periodic: Periodic,
  window: Window,
  options: PeriodicOptions & { now: number },
): Promise<(Changes & { warnings?: string[] }) | undefined> {
  const { command } = periodic.settings;
  if (command || periodic.kind === "routine") return runCommand(runtime, periodic, window, options);
  const { runBuiltIn } = await import("../../sensors/run.ts");
  const { now, dryRun = false, allowRemoval, since, until } = options;
  const isStateless = (since ?? until) !== undefined;
  const { name, settings: sensor } = periodic;
  return runBuiltIn(runtime, { name, sensor, window, now, dryRun, allowRemoval, isStateless });
}

async function runCommand(
  runtime: Dependencies,
  periodic: Periodic,
  window: Window,
  options: PeriodicOptions,
): Promise<Changes | undefined> {
  const { name, settings } = periodic;
  const { root } = runtime.brain;
  const { command: argv = [], timeout, max_bytes: maxBytes } = settings;
  const command = { program: name, argv, window, log: name, state: name, timeout, maxBytes, stdin: options.stdin };
  const variables = secretValues(runtime.brain, settings.secrets);
  const exit = await runtime.processes.run({ ...command, variables }, runtime.stopping);
  if (periodic.kind === "routine") appendLog(root, name, exit.stdout);
  if (exit.error) throw new Failure(`it ${exit.error}`);
  if (periodic.kind === "routine") return undefined;
  const { parseSensorOutput } = await import("../../records/sensor-output.ts");
  return mergeRecords(root, name, {
    records: await parseSensorOutput(exit.stdout),
    isSnapshot: periodic.settings.mode === "snapshot",
    allowRemoval: options.allowRemoval ?? false,
    dryRun: options.dryRun ?? false,
    now: runtime.clock.now(),
  });
}
