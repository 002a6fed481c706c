import { routeOf } from "../../channels/open.ts";
import { MAIN_SPACE, ownerIds, spaceOfMessage } from "../../config/people.ts";
import { kindOf } from "../../config/providers.ts";
import type { Config } from "../../config/schema.ts";
import { getJob, type Job, type JobRequest, LOCAL } from "../../queue/jobs.ts";
import { loadProgress } from "../../queue/progress.ts";
import { type Question, saveQuestion } from "../../queue/questions.ts";
import type { Reader, Tx } from "../../queue/store.ts";
import { signalQueueChange } from "../../system/queue-signal.ts";
import type { Needs } from "../jobs/context.ts";
import { questionEvent } from "../jobs/events.ts";
import { hasSpaces, spacesOfPeople } from "../jobs/spaces.ts";
import { type Address, addressOf, isFromOwner, queueNotice } from "../outbox/addresses.ts";
import { questionMessage } from "./chat-message.ts";

type OwnersAddress = Address & { sender: string };

/** Queues its delivery, unless it has one or no owner can be reached. */
export function sendQuestion(tx: Tx, config: Config, question: Question): Question {
  const job = getJob(tx, question.job);
  const owner = question.sent ? undefined : privateAddress(tx, config, job);
  if (!owner) return question;
  const { channel, conversation, reply_to } = owner;
  const message = questionMessage(question, job, isConversationOf(job, owner), isAnothers(tx, config, question, owner));
  const delivery = queueNotice(tx, config, job.agent, { channel, conversation, reply_to }, message).id;
  tellWhoWaits(tx, config, question, job);
  return saveQuestion(tx, { ...question, sent: { channel, conversation, delivery } });
}

/** Whether the run is another's than this owner's. A stranger's words are shown, since they may be a trick. */
function isAnothers(store: Reader, config: Config, { job, space = MAIN_SPACE }: Question, owner: OwnersAddress) {
  const { kind, request } = getJob(store, job);
  const { channel, message, person, isFromOwner } = request;
  const isStrangers = kind === "input" && !person && !isFromOwner;
  const isOwn = channel === owner.channel && message?.sender === owner.sender;
  if (!hasSpaces(store, config) || isStrangers || isOwn) return false;
  return space !== spaceOfMessage(config, spacesOfPeople(store, config).values(), owner.channel, owner);
}

/** Someone who is no owner would otherwise wait without knowing for what. */
function tellWhoWaits(tx: Tx, config: Config, { request: asked }: Question, { agent, request }: Job): void {
  const { channel, message, person, isFromOwner, task, reportTo } = request;
  const need = `an owner's ${asked.kind === "choice" ? "answer" : "approval"}`;
  if (task && reportTo && !task.isOwner) {
    const text = `Task "${task.title}" needs ${need} to go on, and I have asked for it.`;
    queueNotice(tx, config, agent, { ...reportTo, reply_to: "" }, text);
  } else if (channel && message && person && !isFromOwner) {
    queueNotice(tx, config, agent, addressOf(channel, message), `I need ${need} to go on, and have asked for it.`);
  }
}

/** Tells the owner what became of a question, where they were asked. */
export function tellAbout(tx: Tx, config: Config, { agent, sent }: Question, text: string): void {
  if (sent)
    queueNotice(tx, config, agent, { channel: sent.channel, conversation: sent.conversation, reply_to: "" }, text);
}

/** Whoever typed the message is looking at the question, and gets it on the phone only if they have left. */
export function isAskedOnScreen({ kind, request }: Job): boolean {
  return kind === "input" && request.channel === LOCAL && request.isFromOwner === true;
}

export function isConversationOf({ request }: Job, where: Omit<Address, "reply_to">): boolean {
  return request.channel === where.channel && request.message?.conversation === where.conversation;
}

/** Call it once a question's new state is committed. Its run, and whoever sends it, may be other processes. */
export function announce(runtime: Needs<"brain" | "report" | "dispatch">, question: Question): void {
  runtime.report(questionEvent(question));
  runtime.dispatch?.();
  signalQueueChange(runtime.brain.stateDir);
}

/** The job's own conversation, or where an owner last wrote, or else the first owner. Never a group. */
function privateAddress(store: Reader, config: Config, { request }: Job): OwnersAddress | undefined {
  const candidates = [
    ownAddress(request),
    loadProgress(store, "owner", ""),
    ...ownerIds(config).map((one) => firstAddress(config, one)),
  ];
  return candidates.find(
    (one) => one && isFromOwner(config, one.channel, one) && routeOf(config.channels.get(one.channel)),
  );
}

function ownAddress({ channel, message, task, reportTo }: JobRequest) {
  if (task && reportTo && !task.group) return { ...reportTo, reply_to: "", sender: task.sender };
  return channel && message && !message.group ? { ...addressOf(channel, message), sender: message.sender } : undefined;
}

/** A provider takes a sender's id for the private chat with them. A script has only its default destination. */
function firstAddress({ channels }: Config, owner: string) {
  const channel = owner.slice(0, owner.indexOf(":"));
  const sender = owner.slice(channel.length + 1);
  const settings = channels.get(channel);
  return { channel, sender, conversation: settings && kindOf(settings) ? sender : "", reply_to: "" };
}
