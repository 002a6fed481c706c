import { dispatchGroupOf, programOf } from "../../config/agent.ts";
import type { Config, Schedule } from "../../config/schema.ts";
import { hasUnfinishedJob } from "../../queue/job-queries.ts";
import type { Job } from "../../queue/jobs.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import { findSchedule, listSchedules, type SavedSchedule, scheduleId } from "../../queue/schedules.ts";
import type { Reader, Tx } from "../../queue/store.ts";
import { dropWakeOf } from "../../queue/wakes.ts";
import { dropEvents } from "../../queue/webhooks.ts";
import { nextDue, type Position, realign, skipsNextTime, type Timing } from "../../schedules/due.ts";
import { localMinute } from "../../system/time.ts";
import type { Needs } from "./context.ts";
import { EVERYTHING, selected } from "./selection.ts";
import { unnamedSchedule } from "./spaces.ts";

export interface NamedSchedule {
  assistant: string;
  name: string;
  timing: Timing & Pick<Schedule, "gate" | "prompt" | "model">;
  /** Present when it was set by talking. */
  saved?: SavedSchedule;
}

/** Names both a schedule's progress and the order of its jobs. */
const keyOf = (assistant: string, name: string) => `${assistant} ${name}`;

/** The same for one that was set by talking. No assistant can have this name. */
export const savedKeyOf = (id: string) => keyOf("@saved", id);

export function asNamed(saved: SavedSchedule): NamedSchedule {
  return { assistant: saved.agent, name: saved.name, timing: saved.timing, saved };
}

/** The schedules of these dispatch groups that are neither disabled nor paused. */
export function schedulesOf({ config, store }: Needs<"config" | "store">, groups: string[]): NamedSchedule[] {
  const saved = listSchedules(store).filter((one) => !one.isPaused && groups.includes(groupOf(config(), one)));
  return [...declaredSchedules(config(), groups), ...saved.map(asNamed)];
}

/** One whose assistant is gone or disabled passes to the group of no agent, so that it is still looked after. */
export function groupOf(config: Config, { agent }: SavedSchedule): string {
  return programOf(agent) || config.assistants.get(agent)?.enabled ? dispatchGroupOf(agent) : "";
}

export function declaredSchedules(config: Config, assistants: string[]): NamedSchedule[] {
  return assistants.flatMap((assistant) => {
    const schedules = [...(config.assistants.get(assistant)?.schedules ?? [])];
    return schedules.filter(([, timing]) => timing.enabled).map(([name, timing]) => ({ assistant, name, timing }));
  });
}

/** Where a schedule stands. Looking changes nothing. */
export function standing(store: Reader, { assistant, name, timing, saved }: NamedSchedule, now: number) {
  const key = saved ? savedKeyOf(scheduleId(saved)) : keyOf(assistant, name);
  const stored: Position = loadProgress(store, "schedule", key) ?? {};
  const position = realign(timing, stored, now);
  const next = nextDue(timing, position, now);
  return { key, position, next, moved: position !== stored, isDue: next <= now && !hasUnfinishedJob(store, key) };
}

const titleOf = ({ assistant, name }: NamedSchedule) => `schedule ${name} of ${assistant}`;

/** For a chat with any owner. */
export function titleForOwners({ store, config }: Needs<"config" | "store">, schedule: NamedSchedule): string {
  const unnamed = unnamedSchedule(store, config(), schedule.saved?.space);
  return unnamed ? `a ${unnamed}` : titleOf(schedule);
}

/** Says so when a schedule passes over times that it has already run. */
export function explainPause(title: string, timing: Timing, position: Position, now: number): string | undefined {
  if (!skipsNextTime(timing, position, now)) return undefined;
  const until = localMinute(nextDue(timing, position, now));
  const cause = `The clock went back to a day on which ${title} has already run, so it waits until ${until}`;
  return `${cause}; if the clock is right, change its time by a minute to have it run sooner`;
}

export function pausedSchedules({ store, clock, config }: Needs<"config" | "store" | "clock">): string[] {
  const now = clock.now();
  return schedulesOf({ config, store }, selected(config(), EVERYTHING, "assistants")).flatMap(
    (one) =>
      explainPause(titleForOwners({ config, store }, one), one.timing, standing(store, one, now).position, now) ?? [],
  );
}

/** Makes `end` the start of the schedule's next window. */
function closeWindow(tx: Tx, key: string, end: number): void {
  saveProgress(tx, "schedule", key, { ...loadProgress(tx, "schedule", key), end });
}

/** Uses up whatever caused a job, once it is done or cancelled. */
export function consumeTrigger(tx: Tx, job: Job): void {
  if (job.kind === "wake") dropWakeOf(tx, job.id);
  if (job.request.webhook) dropEvents(tx, job);
  const { schedule, scheduleId: id, end } = job.request;
  if (schedule && !id) closeWindow(tx, keyOf(job.agent, schedule), end);
  if (id && findSchedule(tx, id)) closeWindow(tx, savedKeyOf(id), end);
}
