import type { Config, Schedule } from "../../config/schema.ts";
import { hasUnfinishedJob } from "../../queue/job-queries.ts";
import type { Job } from "../../queue/jobs.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import type { Reader, Tx } from "../../queue/store.ts";
import { dropWakeOf } from "../../queue/wakes.ts";
import { nextDue, type Position, realign, skipsNextTime, type Timing } from "../../schedules/due.ts";
import { localMinute } from "../../system/time.ts";
import type { Needs } from "./context.ts";
import { EVERYTHING, selected } from "./selection.ts";

export interface NamedSchedule {
  assistant: string;
  name: string;
  timing: Schedule;
}

/** Names both a schedule's progress and the order of its jobs. */
const keyOf = (assistant: string, name: string) => `${assistant} ${name}`;

/** The enabled schedules of the given assistants. */
export function schedulesOf(config: Config, assistants: string[]): NamedSchedule[] {
  return assistants.flatMap((assistant) => {
    const schedules = [...(config.assistants.get(assistant)?.schedules ?? [])];
    return schedules.filter(([, timing]) => timing.enabled).map(([name, timing]) => ({ assistant, name, timing }));
  });
}

/** Where a schedule stands. Looking changes nothing. */
export function standing(store: Reader, { assistant, name, timing }: NamedSchedule, now: number) {
  const key = keyOf(assistant, name);
  const stored: Position = loadProgress(store, "schedule", key) ?? {};
  const position = realign(timing, stored, now);
  const next = nextDue(timing, position, now);
  return { key, position, next, moved: position !== stored, isDue: next <= now && !hasUnfinishedJob(store, key) };
}

export const titleOf = ({ assistant, name }: NamedSchedule) => `schedule ${name} of ${assistant}`;

/** Says so when a schedule passes over times that it has already run. */
export function explainPause(title: string, timing: Timing, position: Position, now: number): string | undefined {
  if (!skipsNextTime(timing, position, now)) return undefined;
  const cause = `The clock went back, and ${title} repeats no day, so it waits until ${localMinute(nextDue(timing, position, now))}`;
  return `${cause}; if the clock is right, change its at by a minute to have it go on sooner`;
}

export function pausedSchedules({ store, clock, config }: Needs<"config" | "store" | "clock">): string[] {
  const now = clock.now();
  return schedulesOf(config(), selected(config(), EVERYTHING, "assistants")).flatMap(
    (one) => explainPause(titleOf(one), one.timing, standing(store, one, now).position, now) ?? [],
  );
}

/** Makes `end` the start of the schedule's next window. */
function closeWindow(tx: Tx, assistant: string, name: string, end: number): void {
  const key = keyOf(assistant, name);
  saveProgress(tx, "schedule", key, { ...loadProgress(tx, "schedule", key), end });
}

/** Uses up whatever caused a job, once it is done or cancelled. */
export function consumeTrigger(tx: Tx, job: Job): void {
  if (job.kind === "wake") dropWakeOf(tx, job.id);
  if (job.request.schedule) closeWindow(tx, job.agent, job.request.schedule, job.request.end);
}
