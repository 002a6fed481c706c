import type { Context } from "hono";
import * as z from "zod";
import { MAX_TEXT } from "../../runtime/abilities/reminders/reminders.ts";
import { scheduleArguments } from "../../runtime/abilities/schedules/arguments.ts";
import { dropById } from "../../runtime/service/drop-schedule.ts";
import { dropSeenReminder, editReminder } from "../../runtime/service/reminder-decisions.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import {
  editSchedule,
  enableDeclared,
  runScheduleNow,
  steerSchedule,
} from "../../runtime/service/schedule-decisions.ts";
import { dropSeenWake, runWakeNow } from "../../runtime/service/wake-decisions.ts";
import { isoTime } from "../../system/shape.ts";
import { plural } from "../../system/text.ts";
import { parseIsoTime } from "../../system/time.ts";
import { bodyOf, formOf, idOf, type Router } from "./router.ts";

// What can be done with a schedule, a reminder or a wake. `seen` is the version that the page showed.

export type StartedRun = Awaited<ReturnType<typeof runScheduleNow>>;

const seenSchema = z.strictObject({ seen: z.string() });
const runSchema = z.strictObject({ lastRun: z.number().nullable() });
const words = z
  .string()
  .trim()
  .min(1, "is empty")
  .max(MAX_TEXT, `is over the limit of ${plural(MAX_TEXT, "character")}; shorten it`)
  .optional();
const rule = scheduleArguments.unwrap().pick({ at: true, days: true, date: true, every: true, cron: true });
const scheduleEdit = seenSchema.extend({ words, rule: rule.optional() });
const reminderEdit = seenSchema.extend({ words, due: isoTime.transform(parseIsoTime).optional() });

/** What the page's edit form calls each field. */
const LABELS = {
  words: "the text",
  due: "the date",
  date: "the date",
  at: "the time",
  days: "the choice of days",
  every: "the interval",
  cron: "the cron rule",
};

const seenIn = async (context: Context) => (await bodyOf(context, seenSchema)).seen;
const done = () => ({});

export function planRoutes(router: Router, runtime: Runtime): void {
  savedRoutes(router, runtime);
  declaredRoutes(router, runtime);
  router.post("/reminders/:id/edit", async (context) => {
    const { seen, due, words: text } = await formOf(context, reminderEdit, LABELS);
    return editReminder(runtime, idOf(context), seen, { due, text }).then(done);
  });
  router.post("/reminders/:id/drop", async (context) =>
    dropSeenReminder(runtime, idOf(context), await seenIn(context)).then(done),
  );
  router.post("/wakes/:id/run", async (context): Promise<StartedRun> => {
    const job = await runWakeNow(runtime, idOf(context), await seenIn(context));
    return { started: true, item: job.id };
  });
  router.post("/wakes/:id/drop", async (context) =>
    dropSeenWake(runtime, idOf(context), await seenIn(context)).then(done),
  );
}

function savedRoutes(router: Router, runtime: Runtime): void {
  for (const action of ["pause", "resume", "skip"] as const) {
    router.post(`/schedules/:id/${action}`, async (context) =>
      steerSchedule(runtime, idOf(context), await seenIn(context), action).then(done),
    );
  }
  router.post("/schedules/:id/run", async (context) =>
    runScheduleNow(runtime, { id: idOf(context) }, (await bodyOf(context, runSchema)).lastRun),
  );
  router.post("/schedules/:id/edit", async (context) => {
    const { seen, ...edit } = await formOf(context, scheduleEdit, LABELS);
    return editSchedule(runtime, idOf(context), seen, edit).then(done);
  });
  router.post("/schedules/:id/drop", async (context) =>
    dropById(runtime, idOf(context), (await bodyOf(context, z.object({ seen: z.string().optional() }))).seen),
  );
}

function declaredRoutes(router: Router, runtime: Runtime): void {
  const path = "/assistants/:assistant/schedules/:id";
  const named = (context: Context) => ({ assistant: context.req.param("assistant") ?? "", name: idOf(context) });
  router.post(`${path}/pause`, (context) => enableDeclared(runtime, named(context), false).then(done));
  router.post(`${path}/resume`, (context) => enableDeclared(runtime, named(context), true).then(done));
  router.post(`${path}/run`, async (context) =>
    runScheduleNow(runtime, named(context), (await bodyOf(context, runSchema)).lastRun),
  );
}
