import type { Config, Timing } from "../../config/schema.ts";
import { folderOf } from "../../programs/folder.ts";
import type { Conversation } from "../../queue/chats.ts";
import { itemsStartingWith } from "../../queue/listing.ts";
import { listReminders, type Reminder } from "../../queue/reminders.ts";
import { lastRuns, listSchedules, type SavedSchedule, scheduleId, unfinishedJobOf } from "../../queue/schedules.ts";
import type { Reader } from "../../queue/store.ts";
import { listWakes, type Wake } from "../../queue/wakes.ts";
import { once, repeating, type Times } from "../../schedules/times.ts";
import { chatOf } from "../abilities/schedules/chat.ts";
import { programPosition, scheduledPrograms } from "../background/program-schedules.ts";
import type { Needs } from "../jobs/context.ts";
import { asNamed, type NamedSchedule, standing } from "../jobs/schedules.ts";
import { versionOf } from "../jobs/versions.ts";
import { endOf } from "./agenda.ts";
import { type Block, blockOfSchedule, obstacleOfReminder, obstacleOfWake } from "./blocks.ts";

type Dependencies = Needs<"config" | "store" | "clock">;

/** Anything that is set to happen later, with its private text. */
export interface Plan {
  /** A schedule that was set by talking, one of an assistant or a program in bf.yaml, or one of the others. */
  kind: "saved" | "declared" | "program" | "reminder" | "wake";
  /** Tells it from the others of its kind. */
  id: string;
  name?: string;
  agent: string;
  /** Its task, its reason, or the text that it sends. */
  words?: string;
  /** It sends its words, and calls no model. */
  isReminder?: boolean;
  timing?: Timing;
  isGated?: boolean;
  runsLeft?: number;
  /** Where its answer goes. An empty conversation is the channel's default. */
  chat?: Conversation;
  /** Whose it is, in a brain with people. */
  space?: string;
  version?: string;
  isPaused?: boolean;
  isRunning?: boolean;
  block?: Block;
  lastRun?: { at: number; item?: string };
  times: Times;
}

export function listPlans(runtime: Dependencies): Plan[] {
  const { store, config } = runtime;
  const wakes = listWakes(store).filter(({ job }) => job === null);
  return [
    ...listSchedules(store).map((saved) => savedPlan(runtime, saved)),
    ...declaredPlans(runtime),
    ...scheduledPrograms(runtime).map(({ program, timing }) => programPlan(runtime, program, timing)),
    ...listReminders(store).map((reminder) => reminderPlan(config(), reminder, runtime.clock.now())),
    ...wakes.map((wake) => wakePlan(config(), wake, runtime.clock.now())),
  ];
}

export const isComing = ({ isPaused, block }: Plan) => !isPaused && !block;

function savedPlan(runtime: Dependencies, saved: SavedSchedule): Plan {
  return {
    ...schedulePlan(runtime, asNamed(saved)),
    kind: "saved",
    id: scheduleId(saved),
    words: saved.text ?? saved.prompt,
    isReminder: saved.text !== undefined,
    runsLeft: saved.runsLeft,
    chat: chatOf(runtime, saved),
    space: saved.space,
    version: versionOf(saved),
    isPaused: saved.isPaused,
  };
}

function declaredPlans(runtime: Dependencies): Plan[] {
  const config = runtime.config();
  return [...config.assistants].flatMap(([assistant, { schedules }]) =>
    [...schedules].map(([name, timing]) => ({
      ...schedulePlan(runtime, { assistant, name, timing }),
      kind: "declared",
      id: `${assistant}/${name}`,
      words: timing.prompt,
      isGated: timing.gate !== undefined,
      chat: postOf(config.assistants.get(assistant)),
      isPaused: !timing.enabled,
    })),
  );
}

function schedulePlan(runtime: Dependencies, schedule: NamedSchedule) {
  const { store, clock } = runtime;
  const { key, position } = standing(store, schedule, clock.now());
  const block = blockOfSchedule(runtime, schedule, key);
  return {
    name: schedule.name,
    agent: schedule.assistant,
    timing: schedule.timing,
    block,
    isRunning: !block && unfinishedJobOf(store, key) !== undefined,
    lastRun: lastRunOf(store, key),
    times: repeating(schedule.timing, position, clock.now(), endOf({ ...schedule, position }, clock.now())),
  };
}

/** The queue forgets a job sooner than a yearly schedule runs again. */
function lastRunOf(store: Reader, key: string): Plan["lastRun"] {
  const run = lastRuns.load(store, key);
  return run?.item && itemsStartingWith(store, run.item).length === 0 ? { at: run.at } : run;
}

function programPlan(runtime: Dependencies, program: string, timing: Timing): Plan {
  const times = repeating(timing, programPosition(runtime, program, timing), runtime.clock.now());
  return { kind: "program", id: program, name: program, agent: folderOf(program), timing, times };
}

function reminderPlan(config: Config, reminder: Reminder, now: number): Plan {
  const { id, agent, channel, due, message } = reminder;
  const cause = obstacleOfReminder(config, reminder);
  return {
    kind: "reminder",
    id,
    agent,
    words: message.text,
    isReminder: true,
    chat: { channel, conversation: message.conversation },
    version: versionOf(reminder),
    block: cause ? { cause } : undefined,
    times: once(Math.max(due, now)),
  };
}

function wakePlan(config: Config, wake: Wake, now: number): Plan {
  const { agent, due, request } = wake;
  const cause = obstacleOfWake(config, wake);
  return {
    kind: "wake",
    id: agent,
    agent,
    words: request.reason,
    chat: postOf(request.settings ?? config.assistants.get(agent)),
    version: versionOf(wake),
    block: cause ? { cause } : undefined,
    times: once(Math.max(due, now)),
  };
}

function postOf({ post }: { post?: string } = {}): Conversation | undefined {
  return post ? { channel: post, conversation: "" } : undefined;
}
