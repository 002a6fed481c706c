import { comingRuns, monthlyRuns } from "../schedules/due.ts";
import { formatTime } from "../system/time.ts";
import type { Runtime } from "./runtime.ts";
import { type NamedSchedule, schedulesOf, standing } from "./schedules.ts";
import { EVERYTHING, selected } from "./selection.ts";
import { pendingWakes } from "./wakes.ts";

const MOST_RUNS_OF_A_SCHEDULE = 1000;

/** What is coming between two times, and how many runs the schedules make in 30 days. It changes nothing. */
export function agenda(runtime: Runtime, from: number, until: number) {
  const assistants = selected(runtime.config(), EVERYTHING, "assistants");
  const schedules = schedulesOf(runtime.config(), assistants);
  const runs = schedules.flatMap((schedule) => {
    const { assistant, name, timing } = schedule;
    const times = timesOf(runtime, schedule, from, until);
    return times.map((time) => ({ assistant, schedule: name, at: formatTime(time), gated: Boolean(timing.gate) }));
  });
  const monthlyOf = (some: NamedSchedule[]) => some.reduce((sum, { timing }) => sum + monthlyRuns(timing), 0);
  return {
    runs: runs.sort((a, b) => a.at.localeCompare(b.at)),
    wakes: pendingWakes(runtime, assistants).map(({ agent, due }) => ({ assistant: agent, due: formatTime(due) })),
    monthly: monthlyOf(schedules),
    monthly_gated: monthlyOf(schedules.filter(({ timing }) => timing.gate)),
  };
}

function timesOf({ queue, clock }: Runtime, schedule: NamedSchedule, from: number, until: number): number[] {
  const now = clock.now();
  const { position } = standing(queue, schedule, now);
  // Of another day, an `at` schedule shows its times whatever has run.
  const start = schedule.timing.at && Math.abs(from - now) > 1000 ? { anchor: from - 1 } : position;
  const times: number[] = [];
  for (const time of comingRuns(schedule.timing, start, from, until)) {
    if (times.push(time) === MOST_RUNS_OF_A_SCHEDULE) break;
  }
  return times;
}
