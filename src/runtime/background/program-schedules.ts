import { logOf, programStatus, startProgram } from "../../programs/lifecycle.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import { fire, nextDue, type Position, realign, type Timing } from "../../schedules/due.ts";
import { describe } from "../../system/failure.ts";
import { logPath } from "../../system/log.ts";
import type { Window } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import { explainPause } from "../jobs/schedules.ts";
import { noteRecovery, tellOfFailure } from "../outbox/failures.ts";
import { tellOnce } from "../outbox/notices.ts";

// Programs that bf.yaml starts on a schedule.

export type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "report" | "problems" | "stopping">;

export const programKey = (program: string) => `programs/${program}`;

export function programPosition({ store, clock }: Needs<"store" | "clock">, program: string, timing: Timing): Position {
  return realign(timing, loadProgress(store, "schedule", programKey(program)) ?? {}, clock.now());
}

/** Uses up a due time and gives its window, which reaches back to the last run that ended well. */
export function claimDueRun(runtime: Dependencies, program: string, timing: Timing): Window | undefined {
  const { store, clock, brain } = runtime;
  const isDue = (position: Position) =>
    nextDue(timing, position, clock.now()) <= clock.now() && programStatus(brain, program).state !== "running";

  // Looks before it locks, since this runs every second.
  const seen = programPosition(runtime, program, timing);
  const pause = explainPause(`program ${program}`, timing, seen, clock.now());
  if (pause) tellOnce(runtime, `pause ${programKey(program)} ${seen.fired?.at(-1)}`, `${pause}.`);
  const isSaved = JSON.stringify(seen) === JSON.stringify(loadProgress(store, "schedule", programKey(program)) ?? {});
  if (isSaved && !isDue(seen)) return undefined;

  return store.commit((tx) => {
    const position = programPosition(runtime, program, timing);
    const { state, until } = programStatus(brain, program);
    const coveredUntil = state === "finished" ? until : position.end;
    const run = isDue(position) ? fire(timing, { ...position, end: coveredUntil }, clock.now()) : undefined;
    // The window counts as covered only once the program has finished.
    saveProgress(tx, "schedule", programKey(program), run ? { ...run.position, end: run.window.start } : position);
    return run?.window;
  });
}

/** A due time that a power cut gave back would start the program again. */
export async function startOnceClaimed(runtime: Needs<"brain" | "store">, program: string, window?: Window) {
  if (window) await runtime.store.durable();
  return startProgram(runtime.brain, program, { window });
}

export function programFailure(program: string): string {
  return `program ${program} failed; see ${logPath(logOf(program))}`;
}

export interface ProgramRow {
  program: string;
  /** `due` appears only in a dry update. */
  status: "ran" | "failed" | "due";
  error: string | null;
}

export function scheduledPrograms({ config }: Needs<"config">): { program: string; timing: Timing }[] {
  return [...config().programs].flatMap(([program, { schedule }]) => (schedule ? [{ program, timing: schedule }] : []));
}

export function pausedPrograms(runtime: Needs<"config" | "store" | "clock">): string[] {
  return scheduledPrograms(runtime).flatMap(({ program, timing }) => {
    const position = programPosition(runtime, program, timing);
    return explainPause(`program ${program}`, timing, position, runtime.clock.now()) ?? [];
  });
}

export function duePrograms(runtime: Needs<"config" | "store" | "clock">): ProgramRow[] {
  const now = runtime.clock.now();
  return scheduledPrograms(runtime)
    .filter(({ program, timing }) => nextDue(timing, programPosition(runtime, program, timing), now) <= now)
    .map(({ program }) => ({ program, status: "due", error: null }));
}

/** For a finite cycle: starts each program that is due, and waits for it to end. */
export async function runDuePrograms(runtime: Dependencies): Promise<ProgramRow[]> {
  const { brain, clock, stopping } = runtime;
  async function runOne(program: string, window: Window): Promise<ProgramRow> {
    const refusal = await startOnceClaimed(runtime, program, window).then(() => null, describe);
    while (programStatus(brain, program).state === "running" && !stopping.aborted) await clock.sleep(50, stopping);
    const error = refusal ?? (programStatus(brain, program).state === "failed" ? programFailure(program) : null);
    if (error) tellOfFailure(runtime, programKey(program), error);
    else noteRecovery(runtime, programKey(program));
    return { program, status: error ? "failed" : "ran", error };
  }
  const runs = scheduledPrograms(runtime).flatMap(({ program, timing }) => {
    const window = stopping.aborted ? undefined : claimDueRun(runtime, program, timing);
    return window ? [runOne(program, window)] : [];
  });
  return Promise.all(runs);
}
