import { isSameChat, MAIN_SPACE } from "../../../config/people.ts";
import type { Config } from "../../../config/schema.ts";
import type { Conversation } from "../../../queue/chats.ts";
import { LOCAL } from "../../../queue/jobs.ts";
import { listSchedules, type SavedSchedule, scheduleId, unfinishedJobOf } from "../../../queue/schedules.ts";
import { needsPerson } from "../../../queue/states.ts";
import type { Reader, Tx } from "../../../queue/store.ts";
import { describeMoment, describeTiming } from "../../../schedules/wording.ts";
import { Failure } from "../../../system/failure.ts";
import { oneLine, plural, shorten } from "../../../system/text.ts";
import { formatTime } from "../../../system/time.ts";
import type { Needs } from "../../jobs/context.ts";
import { asNamed, declaredSchedules, type NamedSchedule, savedKeyOf, standing } from "../../jobs/schedules.ts";
import { EVERYTHING, selected } from "../../jobs/selection.ts";
import { unnamedSchedule } from "../../jobs/spaces.ts";
import { plainName } from "./arguments.ts";
import { dropSchedule } from "./change.ts";
import { chatOf, obstacleOf } from "./chat.ts";

// Schedules as people and models are shown them.

type Dependencies = Needs<"config" | "store" | "clock">;

export interface Viewer {
  where?: Conversation;
  space: string;
  isGroup?: boolean;
}

/** Without `people` a group shares its owner's space, and must still see only what was set in it. */
export function isVisible(config: Config, { space, chat }: SavedSchedule, viewer: Viewer): boolean {
  const isHere = viewer.where !== undefined && isSameChat(config, chat, viewer.where);
  return space === viewer.space && (!viewer.isGroup || isHere);
}

export function visibleDeclared(config: Config, { space, isGroup }: Viewer): NamedSchedule[] {
  return space === MAIN_SPACE && !isGroup ? declaredSchedules(config, selected(config, EVERYTHING, "assistants")) : [];
}

/** What keeps it from running, other than a pause. */
function problemOf(runtime: Needs<"config" | "store">, schedule: SavedSchedule): string | undefined {
  const job = unfinishedJobOf(runtime.store, savedKeyOf(scheduleId(schedule)));
  return obstacleOf(runtime, schedule) ?? (job && needsPerson(job) ? "its last run failed" : undefined);
}

/** Such as `07:30 on weekdays (Europe/Paris), next on Tue 2 Mar, 07:30`. */
export function describeTimes({ timing, saved }: NamedSchedule, next: number, now: number): string {
  const rule = describeTiming(timing, now) + (saved?.runsLeft ? `, ${plural(saved.runsLeft, "more time")}` : "");
  if (saved?.isPaused) return `${rule}, paused`;
  if (next <= now) return `${rule}, due now`;
  return `${rule}, ${timing.date ? "on" : "next on"} ${describeMoment(timing, next, now)}`;
}

export function describeSchedule(runtime: Dependencies, schedule: NamedSchedule): string {
  const now = runtime.clock.now();
  const problem = schedule.saved && !schedule.saved.isPaused && problemOf(runtime, schedule.saved);
  if (problem) return `${describeTiming(schedule.timing, now)}, waiting, since ${problem}`;
  return describeTimes(schedule, standing(runtime.store, schedule, now).next, now);
}

/** Without its private text. */
export function scheduleSummary(runtime: Dependencies, schedule: SavedSchedule) {
  const { store, clock } = runtime;
  const named = asNamed(schedule);
  return {
    id: scheduleId(schedule),
    name: schedule.name,
    assistant: schedule.agent,
    channel: chatOf(runtime, schedule).channel,
    when: describeSchedule(runtime, named),
    next: schedule.isPaused ? null : formatTime(standing(store, named, clock.now()).next),
    paused: Boolean(schedule.isPaused),
    problem: problemOf(runtime, schedule) ?? null,
  };
}

/** For `bf status`, which names a failed run by itself. */
export function stoppedSchedules(runtime: Needs<"config" | "store">, isForChat: boolean) {
  return listSchedules(runtime.store).flatMap((schedule) => {
    const obstacle = !schedule.isPaused && obstacleOf(runtime, schedule);
    if (!obstacle) return [];
    const unnamed = isForChat && unnamedSchedule(runtime.store, runtime.config(), schedule.space);
    const id = scheduleId(schedule);
    const line = unnamed
      ? `A ${unnamed} cannot run, since ${obstacle}; bf status names it`
      : `The schedule ${id} cannot run, since ${obstacle}; fix that, or run bf agenda --drop ${id}`;
    return { name: schedule.name, line, cause: obstacle };
  });
}

/** The terminal and the console see all, and so go by ids. */
function schedulesAt(store: Reader, config: Config, viewer: Viewer): Map<string, SavedSchedule> {
  const all = listSchedules(store);
  if (viewer.where?.channel === LOCAL) return new Map(all.map((one) => [scheduleId(one), one]));
  return new Map(all.filter((one) => isVisible(config, one, viewer)).map((one) => [one.name, one]));
}

/** Obeys `/schedules` and `/schedules drop NAME`, and gives the reply. */
export function schedulesCommand(tx: Tx, runtime: Dependencies, { words, ...viewer }: Viewer & { words: string }) {
  const saved = schedulesAt(tx, runtime.config(), viewer);
  const declared = visibleDeclared(runtime.config(), viewer);
  if (words === "") return listAll(runtime, saved, declared);
  const [, name] = /^drop\s+(.+)$/i.exec(words) ?? [];
  if (!name) return "Send /schedules to list them, or /schedules drop NAME. To set or move one, just tell me.";
  const schedule = saved.get(name) ?? saved.get(plainName(name));
  if (!schedule) {
    const isDeclared = declared.some((one) => one.name === name);
    throw new Failure(isDeclared ? `${name} is set in bf.yaml, so remove it there` : `there is no schedule ${name}`);
  }
  dropSchedule(tx, scheduleId(schedule));
  return `Dropped the schedule ${schedule.name}.`;
}

function listAll(runtime: Dependencies, saved: Map<string, SavedSchedule>, declared: NamedSchedule[]): string {
  const gist = ({ prompt, text = "" }: SavedSchedule) => shorten(oneLine(prompt ?? `Reminder: ${text}`), 80);
  const lines = [
    ...[...saved].map(([name, one]) => `- ${name}: ${describeSchedule(runtime, asNamed(one))}. ${gist(one)}`),
    ...declared.map((one) => `- ${one.name}: ${describeSchedule(runtime, one)}. Set in bf.yaml.`),
  ];
  if (saved.size > 0) lines.push("\n/schedules drop NAME drops one.");
  return lines.join("\n") || "Nothing is scheduled.";
}
