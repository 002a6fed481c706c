import * as z from "zod";
import { programOf } from "../../../config/agent.ts";
import { LOCAL } from "../../../queue/jobs.ts";
import { watchOwners } from "../../../queue/leases.ts";
import { type SavedSchedule, scheduleId } from "../../../queue/schedules.ts";
import { nextDue } from "../../../schedules/due.ts";
import { Failure } from "../../../system/failure.ts";
import { isAlive } from "../../../system/process-identity.ts";
import { oneLine, shorten } from "../../../system/text.ts";
import { asNamed } from "../../jobs/schedules.ts";
import { defineTool, type ToolCall } from "../tool.ts";
import { afterAction } from "./actions.ts";
import { name, type ScheduleArguments, scheduleArguments } from "./arguments.ts";
import { requireAuthority, viewerOf } from "./authority.ts";
import { positionAfter, requireRoomForOne, type ScheduleChange, scheduleChange } from "./change.ts";
import { chatOf, whyUnreachable } from "./chat.ts";
import { describeSchedule, describeTimes, isVisible, type Viewer, visibleDeclared } from "./listing.ts";
import { changeSoFar, withStaged } from "./staged.ts";
import { hasSameRule, timingOf } from "./timing.ts";

const schedule = defineTool({
  name: "schedule",
  description:
    "Sets work for you that repeats or runs once later, or a reminder that repeats. It reports to this chat. " +
    "With the name of one that exists, it changes what you give and keeps the rest.",
  input: scheduleArguments,
  needsPerson: true,
  run(call, given) {
    const viewer = requireAuthority(call);
    const soFar = lookUp(call, viewer, given.name);
    const old = soFar.after;
    if (!old && given.action) throw unknown(call, viewer, given.name);
    if (!old) requireRoomForOne(withStaged(call.runtime.store, call.staged).length);
    const { store, clock } = call.runtime;
    const now = clock.now();
    const moved = amended(call, viewer, given, old);
    const endsPause = given.action === "resume" || (given.action === "pause" && given.date && old?.isPaused);
    const isCountedAnew = !old || endsPause || !hasSameRule(old.timing, moved.timing);
    const change = { ...soFar, after: moved, from: isCountedAnew ? now : soFar.from };
    const after = afterAction(moved, given, { position: positionAfter(store, change), now });
    return stage(call, { ...change, after }, given.action);
  },
});

const unschedule = defineTool({
  name: "unschedule",
  description: "Drops a schedule for good.",
  input: z.strictObject({ name }),
  needsPerson: true,
  run(call, given) {
    const viewer = requireAuthority(call);
    const { id, before, after } = lookUp(call, viewer, given.name);
    if (!after) throw unknown(call, viewer, given.name);
    const receipt = `Dropped the schedule ${after.name}`;
    if (before) return call.staged.put(scheduleChange, { key: id, receipt, data: { id, before } });
    call.staged.remove(scheduleChange, id);
    return { dropped: after.name };
  },
});

const agenda = defineTool({
  name: "agenda",
  description: "Lists the schedules: what each does, when, and its next run.",
  input: z.strictObject({}),
  run(call) {
    const { runtime } = call;
    const viewer = viewerOf(runtime, call);
    if (!viewer) throw new Failure("schedules are shown only to the owner; answer without them");
    const declared = visibleDeclared(runtime.config(), viewer).map((one) => ({
      name: one.name,
      when: describeSchedule(runtime, one),
      prompt: one.timing.prompt,
      note: "Only the owner can change it, in bf.yaml.",
    }));
    const saved = visible(call, viewer);
    return { schedules: [...saved.map((one) => entryOf(call, one, saved.length)), ...declared] };
  },
});

export const tools = [schedule, unschedule, agenda];

/** What the texts of one listing may take together, in characters. */
const LISTED_TEXT = 20_000;
const SHOWN_TASK = 200;

function entryOf(call: ToolCall, one: SavedSchedule, count: number) {
  const change = call.staged.find(scheduleChange, scheduleId(one));
  const when = change ? timesAfter(call, { ...change, after: one }) : describeSchedule(call.runtime, asNamed(one));
  const cut = (text?: string) => text && shorten(text, Math.floor(LISTED_TEXT / count));
  return { name: one.name, when, cron: one.timing.cron, prompt: cut(one.prompt), text: cut(one.text) };
}

function visible({ runtime, staged }: ToolCall, viewer: Viewer): SavedSchedule[] {
  return withStaged(runtime.store, staged).filter((one) => isVisible(runtime.config(), one, viewer));
}

function lookUp({ runtime, staged }: ToolCall, viewer: Viewer, name: string): ScheduleChange {
  const change = changeSoFar(runtime.store, staged, scheduleId({ space: viewer.space, name }));
  if (change.after && !isVisible(runtime.config(), change.after, viewer)) {
    throw new Failure(`the name ${name} cannot be used in this chat; choose another`);
  }
  if (!change.after && visibleDeclared(runtime.config(), viewer).some((one) => one.name === name)) {
    throw new Failure(`${name} is set in bf.yaml; tell the owner to change it there, or choose another name`);
  }
  return change;
}

function unknown(call: ToolCall, viewer: Viewer, name: string): Failure {
  const names = visible(call, viewer).map((one) => one.name);
  return new Failure(
    `there is no schedule ${name}; ${names.length > 0 ? `there are ${names.join(", ")}` : "none is set"}`,
  );
}

function amended(call: ToolCall, viewer: Viewer, given: ScheduleArguments, old?: SavedSchedule): SavedSchedule {
  const { agent, runtime } = call;
  const { prompt, text } = given.prompt || given.text ? given : (old ?? given);
  if (!prompt === !text) throw new Failure("give either prompt, for a task, or text, for a reminder");
  const keepsChat = old && !whyUnreachable(runtime, old);
  return {
    name: given.name,
    space: viewer.space,
    agent: agent.name,
    settings: programOf(agent.name) ? agent : undefined,
    chat: keepsChat ? old.chat : chatHere(call, viewer),
    timing: timingOf(given, old?.timing, runtime.clock.now()),
    prompt,
    text,
    isPaused: old?.isPaused,
    runsLeft: old?.runsLeft,
    staysLocal: old?.staysLocal,
  };
}

function chatHere({ job: { request } }: ToolCall, { where }: Viewer): SavedSchedule["chat"] {
  // `bf run` has no chat of its own.
  if (!where || !request.message) return { channel: LOCAL, conversation: "schedules", group: false };
  return { ...where, sender: request.message.sender, group: Boolean(request.message.group) };
}

type Setting = ScheduleChange & { after: SavedSchedule };

const LEADS = { pause: "Paused", resume: "Resumed", skip: "Skipping" };

/** A turn's calls on one schedule share a receipt, so it goes by all that differs. */
function leadOf({ before, after }: Setting, action: ScheduleArguments["action"]): string {
  if (!before) return "Scheduled";
  if (!hasSameRule(before.timing, after.timing)) return "Moved";
  if (!before.isPaused !== !after.isPaused) return after.isPaused ? "Paused" : "Resumed";
  return action ? LEADS[action] : "Changed";
}

/** Shown in the receipt, since the name alone would not tell the person that it now does something else. */
function newTaskOf({ before, after: { prompt, text } }: Setting): string {
  if (!before || (before.prompt === prompt && before.text === text)) return "";
  return `. ${prompt ? "Its task is now" : "It now says"}: ${shorten(oneLine(prompt ?? text ?? ""), SHOWN_TASK)}`;
}

function nextAfter({ runtime }: ToolCall, change: Setting): number {
  return nextDue(change.after.timing, positionAfter(runtime.store, change), runtime.clock.now());
}

function timesAfter(call: ToolCall, change: Setting): string {
  return describeTimes(asNamed(change.after), nextAfter(call, change), call.runtime.clock.now());
}

function stage(call: ToolCall, change: Setting, action: ScheduleArguments["action"]) {
  if (!Number.isFinite(nextAfter(call, change))) throw new Failure("that time has passed; give a later date or at");
  const times = timesAfter(call, change) + caveatOf(call, change.after);
  const receipt = `${leadOf(change, action)} ${change.after.name}: ${times}${newTaskOf(change)}`;
  return call.staged.put(scheduleChange, { key: change.id, receipt, data: change });
}

/** What someone at a terminal would not expect. */
function caveatOf({ runtime }: ToolCall, schedule: SavedSchedule): string {
  if (schedule.chat.channel !== LOCAL || schedule.isPaused) return "";
  const { channel } = chatOf(runtime, schedule);
  const place = channel === LOCAL ? "shown only in the terminal and the console" : `sent to ${channel}`;
  return `, ${place}${watchOwners(runtime.store).some(isAlive) ? "" : "; it needs bf watch, which is not running"}`;
}
