import type { Config } from "../../config/schema.ts";
import { withoutTerminalRemedy } from "../../queue/faults.ts";
import { LOCAL } from "../../queue/jobs.ts";
import { markNotified, wasNotified } from "../../queue/notices.ts";
import { needsPerson } from "../../queue/states.ts";
import type { Tx } from "../../queue/store.ts";
import type { Task } from "../../queue/tasks.ts";
import type { Needs } from "../jobs/context.ts";
import { noteInTasksChat, shortId, titleOf } from "../jobs/tasks.ts";
import { controllersOn, queueNotice } from "./addresses.ts";
import { choicesFor } from "./wording.ts";

/** Tells the chat that started a task that it has failed or must wait. That needs no `control`: a report is owed. */
export function tellOfTask(tx: Tx, config: Config, task: Task): void {
  const { id, attempts, error } = task;
  const key = needsPerson(task) ? `job ${id} ${attempts}` : `waiting ${id} ${error}`;
  if (wasNotified(tx, key)) return;
  markNotified(tx, key);
  const text = needsPerson(task) ? failureOf(config, task) : `Task ${titleOf(task)} is saved, but must wait: ${error}.`;
  noteInTasksChat(tx, task, text);
  tellItsChat(tx, config, task, text);
}

/** For a task that was stopped from outside its chat. */
export function tellOfStop(tx: Tx, { config }: Needs<"config">, task: Task): void {
  tellItsChat(tx, config(), task, `Task ${titleOf(task)} was stopped at the computer.`);
}

function tellItsChat(tx: Tx, config: Config, { agent, request: { reportTo } }: Task, text: string): void {
  if (reportTo.channel !== LOCAL) queueNotice(tx, config, agent, { ...reportTo, reply_to: "" }, text);
}

function failureOf(config: Config, task: Task): string {
  const doubt = task.state === "uncertain" ? " It may have done part of the work." : "";
  return `Task ${titleOf(task)} did not finish: ${withoutTerminalRemedy(task.error)}.${doubt}\n${remedyFor(config, task)}`;
}

function remedyFor(config: Config, task: Task): string {
  const { channel } = task.request.reportTo;
  if (channel === LOCAL) return `Run bf queue ${shortId(task)} --retry or --cancel`;
  const mayRetry = controllersOn(config, channel).length > 0;
  return mayRetry
    ? `Send ${choicesFor(task.id)}.`
    : `Ask me to start it again, or send /stop ${shortId(task)} to drop it.`;
}
