import { ruleSlug } from "../../preferences/notes/names.ts";
import type { Rule } from "../../preferences/notes/rule.ts";
import { scanRules, vaultAt } from "../../preferences/vault.ts";
import { type Delivery, deliveriesHolding } from "../../queue/deliveries.ts";
import { countUnfinished, MAX_UNFINISHED } from "../../queue/items.ts";
import { blockerOf } from "../../queue/job-queries.ts";
import { findJob, type Job, type JobRequest, LOCAL } from "../../queue/jobs.ts";
import { describeLoss } from "../../queue/loss.ts";
import {
  forgetNotice,
  hasUnnotifiedItems,
  markNotified,
  takeUnnotifiedItems,
  wasNotified,
} from "../../queue/notices.ts";
import { dayKey } from "../../queue/spending.ts";
import { needsPerson } from "../../queue/states.ts";
import type { Tx } from "../../queue/store.ts";
import { isTask } from "../../queue/tasks.ts";
import { DAY } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import { modelHint } from "../jobs/live-chat.ts";
import { unnamedSchedule } from "../jobs/spaces.ts";
import { addressOf, controllerOf, controllers, ownersAddress, queueNotice } from "./addresses.ts";
import { tellOfFailedRun } from "./schedule-notices.ts";
import { tellOfTask } from "./task-notices.ts";
import { bulleted, choicesFor, describeStuck } from "./wording.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "clock">;

// An assistant with `control` never just goes quiet. Notices follow from what is stored, so a kill loses none.

const QUEUE_IS_FULL =
  "My queue is full, with 10,000 unfinished items, so schedules and other new work must wait. Send /status to see what holds it up.";
const SAVED = "Your message is saved, and will be answered later.";
const SETTINGS_ARE_BROKEN = "My settings have a problem. I will save your messages, and answer them once this is fixed";
const RULE_IS_NEWS_FOR = 2 * DAY;

interface About {
  agent?: string | null;
  request?: Partial<JobRequest>;
}

/** Tells the owner, unless something with this key has been told. */
export function tellOnce(runtime: Needs<"config" | "store">, key: string, text: string, about: About = {}): void {
  tellNews(runtime, new Map([[key, text]]), (texts) => texts.join(), about);
}

/** Never throws, since collection goes on without a queue. What could not be told is told after the next run. */
export function tellOfWarnings(runtime: Needs<"config" | "store">, sensor: string, warnings: string[]): void {
  const items = new Map(warnings.map((warning) => [`warning ${sensor} ${warning}`, warning]));
  try {
    tellNews(runtime, items, (news) => `The sensor ${sensor} had to leave something out:\n${bulleted(news)}`);
  } catch {
    // The queue's own trouble is reported by the work that depends on it.
  }
}

/** Tells, in one message, of those items whose keys have not been told. */
function tellNews<T>(
  runtime: Needs<"config" | "store">,
  items: Map<string, T>,
  word: (news: T[]) => string,
  about: About = {},
): void {
  const { store } = runtime;
  const untold = () => [...items].filter(([key]) => !wasNotified(store, key));
  const controller = controllerOf(runtime.config(), about.agent ?? null);
  if (!controller || untold().length === 0) return;
  store.commit((tx) => {
    const news = new Map(untold());
    const address = ownersAddress(runtime, controller, about.request);
    if (!address || news.size === 0) return;
    for (const key of news.keys()) markNotified(tx, key);
    queueNotice(tx, runtime.config(), controller, address, word([...news.values()]));
  });
}

/** Tells of the jobs and deliveries that have come to need a person, or to wait, since the last look, and of a full queue. */
export function tellOfQueue(runtime: Needs<"config" | "store" | "clock">): void {
  const { store } = runtime;
  if (countUnfinished(store) >= MAX_UNFINISHED) tellOnce(runtime, `full ${dayKey(runtime.clock.now())}`, QUEUE_IS_FULL);
  if (!hasUnnotifiedItems(store)) return;
  store.commit((tx) => {
    const { jobs, deliveries } = takeUnnotifiedItems(tx);
    for (const job of jobs) {
      if (isTask(job)) tellOfTask(tx, runtime.config(), job);
      else tellOfJob(runtime, job);
    }
    for (const delivery of deliveries) tellOfDelivery(runtime, delivery);
  });
}

function tellOfJob(runtime: Needs<"config" | "store" | "clock">, job: Job): void {
  const { id, agent, kind, attempts, error, request } = job;
  // Whoever typed it is looking at the outcome.
  if (kind === "input" && request.channel === LOCAL) return;
  const today = dayKey(runtime.clock.now());
  tellWriter(runtime, job);
  const hint = isOwnersMessage(job) ? modelHint(runtime.store, job) : "";
  if (needsPerson(job)) {
    // A program that fans out may fail five hundred times for one reason.
    const key = kind === "call" ? `call ${today} ${agent} ${error}` : `job ${id} ${attempts}`;
    tellOfFailedRun(runtime, key, job);
    tellOnce(runtime, key, `${failureOf(runtime, job)}: ${describeStuck(job)}${hint}`, job);
  } else if (isOwnersMessage(job)) {
    tellOnce(runtime, `waiting ${id} ${error}`, savedBecause(`${error}.${hint}`), job);
  } else {
    tellOnce(runtime, `waiting ${today} ${error}`, `Work is waiting, and nothing is lost: ${error}.`, job);
  }
}

/** One of `people` who is no owner hears that their message is stuck. Only an owner is told why. */
function tellWriter({ store, config }: Needs<"config" | "store">, job: Job): void {
  const { channel, message, person, isFromOwner } = job.request;
  const controller = controllerOf(config(), job.agent);
  if (!controller || !channel || !message || !person || isFromOwner) return;
  const [key, text] = needsPerson(job)
    ? [`writer ${job.id} ${job.attempts}`, `I could not answer, and have told an owner.\nSend ${choicesFor(job.id)}.`]
    : [`writer ${job.id}`, SAVED];
  if (wasNotified(store, key)) return;
  store.commit((tx) => {
    markNotified(tx, key);
    queueNotice(tx, config(), controller, addressOf(channel, message), text);
  });
}

function isOwnersMessage({ kind, request }: Job): boolean {
  return kind === "input" && request.isFromOwner === true;
}

function failureOf({ store, config }: Needs<"config" | "store">, job: Job): string {
  const { kind, agent, request } = job;
  if (isOwnersMessage(job)) return "I could not answer";
  if (kind === "input") return `${agent} could not answer ${request.person ?? "someone"}`;
  if (request.webhook) return `A run for the webhook ${request.webhook.name} failed, and later events wait for it`;
  const unnamed = request.scheduleId && unnamedSchedule(store, config(), request.space);
  if (unnamed) return `A ${unnamed} failed`;
  return request.schedule ? `The schedule ${request.schedule} of ${agent} failed` : `A run of ${agent} failed`;
}

function savedBecause(cause: string): string {
  return `Your message is saved, but must wait: ${cause}`;
}

function tellOfDelivery(runtime: Needs<"config" | "store">, delivery: Delivery): void {
  const { id, kind, channel, agent, attempts, job } = delivery;
  // A notice about a notice would never end.
  if (kind === "notice" || !needsPerson(delivery)) return;
  const origin = findJob(runtime.store, job);
  const text = `I had trouble sending a ${kind === "reminder" ? kind : "message"} on ${channel}: ${describeStuck(delivery)}`;
  tellOnce(runtime, `delivery ${id} ${attempts}`, text, { agent, request: origin?.request });
}

/** Answers a message to a held conversation with the cause. */
export function explainHold(tx: Tx, runtime: Needs<"config" | "store" | "problems">, job: Job): void {
  const { channel, message, isFromOwner } = job.request;
  if (!channel || !message || !controllers(runtime.config()).includes(job.agent)) return;
  const cause = causeOfHold(runtime, job);
  if (!cause) return;
  const text = isFromOwner ? savedBecause(cause) : SAVED;
  queueNotice(tx, runtime.config(), job.agent, addressOf(channel, message), text);
}

/** What keeps a job from starting until a person or the clock frees it. */
function causeOfHold({ store, problems }: Needs<"store" | "problems">, job: Job): string | undefined {
  const brokenConfig = problems.list().find(({ kind }) => kind === "config");
  if (brokenConfig) return `${brokenConfig.message}.`;
  const inDoubt = deliveriesHolding(store, job.orderKey).find(needsPerson);
  if (inDoubt) return `I had trouble sending my last answer: ${describeStuck(inDoubt)}`;
  const ahead = blockerOf(store, job);
  if (ahead && needsPerson(ahead)) return `I could not answer an earlier one: ${describeStuck(ahead)}`;
  return ahead && ahead.due > 0 ? `${ahead.error}.` : undefined;
}

/** With `error` undefined, bf.yaml is sound again, and its next break is news. */
export function tellOfConfig(runtime: Needs<"config" | "store">, error: string | undefined): void {
  if (error) tellOnce(runtime, "config", `${SETTINGS_ARE_BROKEN}: ${error}.`);
  else runtime.store.commit((tx) => forgetNotice(tx, "config"));
}

export function tellOfNewRules(runtime: Dependencies): void {
  if (controllers(runtime.config()).length === 0) return;
  const rules = scanRules(vaultAt(runtime.brain.root)).items;
  const recent = rules.filter(({ created }) => runtime.clock.now() - created < RULE_IS_NEWS_FOR);
  tellNews(runtime, new Map(recent.map((rule) => [`rule ${rule.id} ${rule.created}`, rule])), announce);
}

function announce(rules: Rule[]): string {
  const lines = rules.map(({ id, principle }) => `${principle} (if that is wrong, send /forget ${ruleSlug(id)})`);
  return lines.length === 1 ? `I have learned a rule: ${lines[0]}` : `I have learned new rules:\n${bulleted(lines)}`;
}

export function tellOfLoss(runtime: Needs<"config" | "store">): void {
  const loss = describeLoss(runtime.store);
  if (loss) tellOnce(runtime, "loss", `I need you at the computer: ${loss}.`);
}
