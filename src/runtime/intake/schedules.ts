import type { Config, Schedule } from "../../config/schema.ts";
import { requireRoom } from "../../queue/items.ts";
import { addJob, hasUnfinishedJob, type Job } from "../../queue/jobs.ts";
import type { Queue } from "../../queue/open.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import { fire, nextDue, type Position, realign, skipsNextTime, type Timing } from "../../schedules/due.ts";
import { localMinute } from "../../system/time.ts";
import { reportAdmitted } from "../jobs/events.ts";
import { EVERYTHING, selected } from "../jobs/selection.ts";
import { takeSnapshot } from "../jobs/snapshot.ts";
import { tellOnce } from "../outbox/notices.ts";
import type { Runtime } from "../service/runtime.ts";

export interface NamedSchedule {
  assistant: string;
  name: string;
  timing: Schedule;
}

/** Names both a schedule's progress and its line of jobs. */
const keyOf = (assistant: string, name: string) => `${assistant} ${name}`;

/** The enabled schedules of the given assistants. */
export function schedulesOf(config: Config, assistants: string[]): NamedSchedule[] {
  return assistants.flatMap((assistant) => {
    const schedules = [...(config.assistants.get(assistant)?.schedules ?? [])];
    return schedules.filter(([, timing]) => timing.enabled).map(([name, timing]) => ({ assistant, name, timing }));
  });
}

/** Where a schedule stands. Looking changes nothing. */
export function standing(queue: Queue, { assistant, name, timing }: NamedSchedule, now: number) {
  const key = keyOf(assistant, name);
  const stored: Position = loadProgress(queue, "schedule", key) ?? {};
  const position = realign(timing, stored, now);
  const next = nextDue(timing, position, now);
  return { key, position, next, moved: position !== stored, isDue: next <= now && !hasUnfinishedJob(queue, key) };
}

const titleOf = ({ assistant, name }: NamedSchedule) => `schedule ${name} of ${assistant}`;

/** Says so when a schedule passes over times that it has already run. */
export function explainPause(title: string, timing: Timing, position: Position, now: number): string | undefined {
  if (!skipsNextTime(timing, position, now)) return undefined;
  const cause = `The clock went back, and ${title} repeats no day, so it waits until ${localMinute(nextDue(timing, position, now))}`;
  return `${cause}; if the clock is right, change its at by a minute to have it go on sooner`;
}

export function pausedSchedules({ queue, clock, config }: Runtime): string[] {
  const now = clock.now();
  return schedulesOf(config(), selected(config(), EVERYTHING, "assistants")).flatMap(
    (one) => explainPause(titleOf(one), one.timing, standing(queue, one, now).position, now) ?? [],
  );
}

/** Makes a job of each schedule that is due and has no unfinished one. Gives the earliest time that any is due. */
export function admitSchedules(runtime: Runtime, assistants: string[]): number {
  const { queue, clock } = runtime;
  let earliest = Number.POSITIVE_INFINITY;
  for (const schedule of schedulesOf(runtime.config(), assistants)) {
    const { key, position, isDue, moved, next } = standing(queue, schedule, clock.now());
    const pause = explainPause(titleOf(schedule), schedule.timing, position, clock.now());
    if (pause) tellOnce(runtime, `pause ${key} ${next}`, `${pause}.`, { agent: schedule.assistant });
    earliest = Math.min(earliest, next);
    if (!isDue && !moved) continue;
    const jobs = queue.transaction(() => admitIfDue(runtime, schedule));
    reportAdmitted(runtime, jobs);
  }
  return earliest;
}

/** Looks again, since another process may have admitted the run before this one took the lock. */
function admitIfDue(runtime: Runtime, schedule: NamedSchedule): Job[] {
  const { queue, clock } = runtime;
  const now = clock.now();
  const { key, position, isDue } = standing(queue, schedule, now);
  const run = isDue ? fire(schedule.timing, position, now) : undefined;
  saveProgress(queue, "schedule", key, run?.position ?? position);
  if (!run) return [];
  requireRoom(queue);
  const request = { ...run.window, schedule: schedule.name };
  const snapshot = takeSnapshot(runtime, schedule.assistant);
  return [addJob(queue, { kind: "schedule", request, snapshot, line: key }, now)];
}

/** Makes `end` the start of the schedule's next window. */
export function closeWindow(queue: Queue, assistant: string, name: string, end: number): void {
  const key = keyOf(assistant, name);
  saveProgress(queue, "schedule", key, { ...loadProgress(queue, "schedule", key), end });
}
