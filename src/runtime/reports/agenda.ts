import { PROGRAMS_GROUP } from "../../config/agent.ts";
import { folderOf } from "../../programs/folder.ts";
import { listReminders, reminderSummary } from "../../queue/reminders.ts";
import { listSchedules } from "../../queue/schedules.ts";
import { comingRuns, monthlyRuns, type Position, positionBefore } from "../../schedules/due.ts";
import { DAY, formatTime } from "../../system/time.ts";
import { obstacleOf } from "../abilities/schedules/chat.ts";
import { scheduleSummary } from "../abilities/schedules/listing.ts";
import { pendingWakes } from "../abilities/wakes/wakes.ts";
import { programPosition, scheduledPrograms } from "../background/program-schedules.ts";
import type { Needs } from "../jobs/context.ts";
import { type NamedSchedule, schedulesOf, standing } from "../jobs/schedules.ts";
import { EVERYTHING, groupsToDispatch, selected } from "../jobs/selection.ts";

const MOST_RUNS_OF_A_SCHEDULE = 5000;

export interface Span {
  /** Now, when absent. A run that is overdue is then listed first. */
  from?: number;
  days: number;
  /** Of each schedule. */
  most?: number;
}

/** What is coming, and how many runs the schedules make in 30 days. It changes nothing. */
export function agenda(runtime: Needs<"config" | "store" | "clock">, span: Span) {
  const assistants = selected(runtime.config(), EVERYTHING, "assistants");
  const schedules = schedulesOf(runtime, groupsToDispatch(runtime.config(), EVERYTHING)).filter(
    ({ saved }) => !saved || !obstacleOf(runtime, saved),
  );
  const costly = schedules.filter(({ saved }) => !saved?.text);
  const programs = scheduledPrograms(runtime).map(({ program, timing }) => ({
    assistant: folderOf(program),
    name: "schedule",
    timing,
    position: programPosition(runtime, program, timing),
  }));
  const positioned = schedules.map((one) => ({
    ...one,
    position: standing(runtime.store, one, runtime.clock.now()).position,
  }));
  const lists = [...positioned, ...programs].map((schedule) => runsOf(runtime, schedule, span));
  return {
    runs: lists.flatMap(({ runs }) => runs).sort((a, b) => a.at.localeCompare(b.at)),
    truncated: lists.some(({ truncated }) => truncated),
    wakes: pendingWakes(runtime, [...assistants, PROGRAMS_GROUP]).map(({ agent, due }) => ({
      assistant: agent,
      due: formatTime(due),
    })),
    reminders: listReminders(runtime.store).map(reminderSummary),
    schedules: listSchedules(runtime.store).map((one) => scheduleSummary(runtime, one)),
    monthly: monthlyOf(runtime, [...costly, ...programs]),
    monthly_gated: monthlyOf(
      runtime,
      schedules.filter(({ timing }) => timing.gate),
    ),
  };
}

function runsOf(
  { clock }: Needs<"clock">,
  schedule: NamedSchedule & { position: Position },
  { from, days, most = MOST_RUNS_OF_A_SCHEDULE }: Span,
) {
  const { assistant, name, timing, position } = schedule;
  const now = clock.now();
  const start = from ?? now;
  const known = from === undefined ? position : positionBefore(timing, position, from);
  const until = Math.min(start + days * DAY, endOf(schedule, now));
  const runs = [];
  for (const time of comingRuns(timing, known, start, until)) {
    if (runs.length === most) return { runs, truncated: true };
    runs.push({ assistant, schedule: name, at: formatTime(time), gated: Boolean(timing.gate) });
  }
  return { runs, truncated: false };
}

/** When the first run that it will no longer make would be due. */
export function endOf({ timing, position, saved }: NamedSchedule & { position: Position }, now: number): number {
  let left = saved?.runsLeft ?? Number.POSITIVE_INFINITY;
  if (left > MOST_RUNS_OF_A_SCHEDULE) return Number.POSITIVE_INFINITY;
  for (const time of comingRuns(timing, position, now, Number.POSITIVE_INFINITY)) if (left-- === 0) return time;
  return Number.POSITIVE_INFINITY;
}

function monthlyOf({ clock }: Needs<"clock">, schedules: NamedSchedule[]): number {
  return schedules.reduce((sum, { timing, saved }) => sum + monthlyRuns(timing, clock.now(), saved?.runsLeft), 0);
}
