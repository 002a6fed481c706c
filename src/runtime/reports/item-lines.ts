import type { Stuck } from "../../queue/concerns.ts";
import { withoutTerminalRemedy } from "../../queue/faults.ts";
import { findJob, type Job } from "../../queue/jobs.ts";
import type { Found } from "../../queue/listing.ts";
import type { Question } from "../../queue/questions.ts";
import type { Reader } from "../../queue/store.ts";
import { countEventsBehind } from "../../queue/webhooks.ts";
import { plural } from "../../system/text.ts";
import { localMinute } from "../../system/time.ts";
import { shortId } from "../jobs/tasks.ts";
import { choicesFor } from "../outbox/wording.ts";
import { howToAnswer } from "./questions.ts";

// What `bf status` and `/status` say of a job, a send or a question that waits for a person. No line holds private text.

export function explainJob(store: Reader, stuck: Stuck & { agent: string }, isForChat: boolean): string {
  const job = findJob(store, stuck.id);
  const outcome = stuck.state === "failed" ? "failed" : "did not finish, but may have acted";
  const behind = job?.request.webhook ? countEventsBehind(store, job) : 0;
  const holding = behind > 0 ? `, and holds up ${plural(behind, "later event")}` : "";
  const what = `assistant ${stuck.agent}: ${nounFor(job)} ${outcome} (${causeOf(stuck, isForChat)})${holding}`;
  return withChoices(what, stuck, isForChat);
}

export function explainDelivery(stuck: Stuck & { channel: string }, isForChat: boolean): string {
  const outcome = stuck.state === "failed" ? "could not be sent" : "may or may not have arrived";
  return withChoices(`channel ${stuck.channel}: a message ${outcome} (${causeOf(stuck, isForChat)})`, stuck, isForChat);
}

/** Tells an item from the others of a list. It leaves out the error, which only an owner is told. */
export function labelOf({ job, delivery }: Found): string {
  const what = job ? nounFor(job) : `a ${delivery.kind === "reminder" ? "reminder" : "message"} to send`;
  return `${what}, from ${localMinute((job ?? delivery).created)}`;
}

function nounFor(job: Job | undefined): string {
  const { message, task, webhook, schedule } = job?.request ?? {};
  if (webhook) return `a run for the webhook ${webhook.name}`;
  if (task) return "a task";
  // The name of a schedule that was set by talking may be private.
  if (schedule) return "a scheduled run";
  return message ? "the run for a message" : "a run";
}

function causeOf({ error }: Stuck, isForChat: boolean): string {
  return isForChat ? withoutTerminalRemedy(error) : error;
}

function withChoices(what: string, stuck: Stuck, isForChat: boolean): string {
  const others = stuck.count > 1 ? `, and ${plural(stuck.count - 1, "other needs", "others need")} you too` : "";
  const choices = isForChat ? `send ${choicesFor(stuck.id)}` : `run bf queue ${shortId(stuck)} --retry or --cancel`;
  return `${what}${others}; ${choices}`;
}

/** A chat is offered no commands for a call that it has not been shown. */
export function explainQuestion({ id, agent, request, sent }: Question, isForChat: boolean): string {
  if (!isForChat) return howToAnswer(agent, id);
  const yes = request.kind === "choice" ? `\`/answer ${id}\` with your answer,` : `\`/allow ${id}\``;
  const remedy = sent ? `send ${yes} or \`/deny ${id}\`` : "it was asked at the terminal or in the console";
  return `${agent} waits for an answer to question ${id}; ${remedy}`;
}
