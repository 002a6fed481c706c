import { ownerIds, personOf } from "../../config/people.ts";
import { type Delivery, findDelivery } from "../../queue/deliveries.ts";
import { addGrant } from "../../queue/grants.ts";
import { getJob } from "../../queue/jobs.ts";
import { findItem } from "../../queue/listing.ts";
import { MAX_TEXT, type Message } from "../../queue/message.ts";
import {
  type Answerer,
  closeQuestion,
  currentQuestion,
  expiryOf,
  findQuestion,
  openQuestions,
  type Question,
  type QuestionState,
} from "../../queue/questions.ts";
import type { Reader, Tx } from "../../queue/store.ts";
import { isTask } from "../../queue/tasks.ts";
import { Failure } from "../../system/failure.ts";
import { longerThan } from "../../system/text.ts";
import { SECOND } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import { scopeOf } from "./scopes.ts";
import { announce, isConversationOf, tellAbout } from "./sending.ts";

// How an answer closes a question. The caller has already checked that the answer is an owner's.

export type Reply = ({ kind: "allow" | "always" | "deny" } | { kind: "answer"; text: string }) & { from?: Answerer };

type Dependencies = Needs<"brain" | "report" | "dispatch">;

/** A provider's clock is not ours, and may count whole seconds. */
const CLOCK_SKEW = 5 * SECOND;

/** A message this short may be "yes" or "go ahead" in some language, so its writer is told that it counted as a no. */
const MOST_WORDS_OF_A_YES = 2;

const WHY_CLOSED: Record<Exclude<QuestionState, "open">, string> = {
  allowed: "was already allowed",
  denied: "was already denied",
  answered: "was already answered",
  ignored: "was denied when you wrote something else",
  expired: "was denied after a day without an answer",
  withdrawn: "is no longer open, since the work went on or ended",
};

/** By its own id, or by the start of its job's. Throws a Failure when there is none. */
export function questionNamed(store: Reader, id: string): Question {
  const question = findQuestion(store, id.toLowerCase());
  if (question) return question;
  const { job } = findItem(store, id);
  const current = job && currentQuestion(store, job.id);
  if (!current) throw new Failure(`${id} waits for no answer`);
  return current;
}

/** Throws a Failure, and changes nothing, unless the question is open and takes such a reply. */
export function answerQuestion(tx: Tx, runtime: Dependencies, asked: Question, reply: Reply): Question {
  const question = { ...asked, answeredBy: reply.from, isForGood: reply.kind === "always" };
  const { id, agent, space, request } = question;
  const state = question.state === "open" && tx.now >= expiryOf(question) ? "expired" : question.state;
  if (state !== "open") throw new Failure(`question ${id} ${WHY_CLOSED[state]}, so this changes nothing`);
  if (reply.kind === "deny") return close(tx, runtime, { ...question, state: "denied" });
  if (request.kind === "choice") {
    if (reply.kind !== "answer" || !reply.text.trim()) throw new Failure(`question ${id} needs an answer in words`);
    if (longerThan(reply.text, MAX_TEXT)) throw new Failure("the answer is over 32,768 characters; shorten it");
    const answer = choiceNamed(request.choices, reply.text.trim()) ?? reply.text;
    return close(tx, runtime, { ...question, state: "answered", answer });
  }
  if (reply.kind === "answer") throw new Failure(`question ${id} can only be allowed or denied`);
  if (reply.kind === "always") addGrant(tx, { agent, space, scope: scopeOf(request) ?? "" });
  return close(tx, runtime, { ...question, state: "allowed" });
}

/** Among the choices 2 and 4, "2" means itself. A button says "#2", which is always the second. */
function choiceNamed(choices: string[], words: string): string | undefined {
  const [, number] = /^#?(\d)$/.exec(words) ?? [];
  if (number === undefined) return undefined;
  return choices.includes(number) && words === number ? number : choices[Number(number) - 1];
}

function close(tx: Tx, runtime: Dependencies, question: Question): Question {
  closeQuestion(tx, question);
  queueMicrotask(() => announce(runtime, question));
  return question;
}

/**
 * An owner's plain message denies the calls that they were asked about in that chat. Gives true when it answers a
 * choice instead, and so needs no job of its own.
 */
export function takePlainMessage(tx: Tx, runtime: Dependencies & Needs<"config">, channel: string, message: Message) {
  const shown = openQuestions(tx).filter((one) => mayRespondTo(tx, one, channel, message) && tx.now < expiryOf(one));
  const choice = shown.findLast((one) => isAnswerTo(tx, one, channel, message));
  if (choice) {
    answerQuestion(tx, runtime, choice, { kind: "answer", text: message.text });
    return true;
  }
  for (const question of shown) {
    const job = getJob(tx, question.job);
    // A task runs so that its chat can go on about other things.
    if (isTask(job)) continue;
    const isOwnRun = isConversationOf(job, { channel, ...message });
    // Words that were not meant for another conversation's run must not reach it.
    if (question.request.kind === "choice" && !isOwnRun) continue;
    close(tx, runtime, { ...question, state: "ignored", answeredBy: answererOf(runtime, channel, message) });
    const mayMeanYes =
      question.request.kind !== "choice" && message.text.trim().split(/\s+/).length <= MOST_WORDS_OF_A_YES;
    const notice = `I took your message as a no to question ${question.id}. To say yes next time, press Allow or send /allow.`;
    if (!isOwnRun || mayMeanYes) tellAbout(tx, runtime.config(), question, notice);
  }
  return false;
}

export function answererOf({ config }: Needs<"config">, channel: string, { sender }: Message): Answerer {
  const person = personOf(config(), channel, sender);
  const owners = new Set(ownerIds(config()).filter((id) => id.startsWith(`${channel}:`)));
  return { channel, person, sender: !person && owners.size > 1 ? sender : undefined };
}

/** A message that was written before the question went out says nothing about it. */
function mayRespondTo(tx: Tx, { sent, created }: Question, channel: string, message: Message): boolean {
  const { conversation, group, time } = message;
  const delivery = sent?.channel === channel && !group ? findDelivery(tx, sent.delivery) : undefined;
  if (!delivery || delivery.state === "pending") return false;
  if (Date.parse(time) + CLOCK_SKEW < Math.min(created, tx.now)) return false;
  return [sent?.conversation, delivery.receipt?.conversation].includes(conversation) || repliesTo(delivery, message);
}

/** On Slack, a reply opens a thread, which is the conversation `CHANNEL:THREAD`. */
function repliesTo({ receipt }: Delivery, { conversation, reply_to }: Message): boolean {
  return receipt !== null && reply_to === receipt.id && `${conversation}:`.startsWith(`${receipt.conversation}:`);
}

function isAnswerTo(store: Reader, { request, job, sent }: Question, channel: string, message: Message): boolean {
  const { text, attachments = [] } = message;
  if (request.kind !== "choice" || attachments.length > 0 || !text.trim() || longerThan(text, MAX_TEXT)) return false;
  const delivery = sent && findDelivery(store, sent.delivery);
  if (!delivery || delivery.state === "failed" || delivery.state === "cancelled") return false;
  return repliesTo(delivery, message) || isConversationOf(getJob(store, job), { channel, ...message });
}
