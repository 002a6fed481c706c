import { textWithNames } from "../../channels/files.ts";
import { loadBody } from "../../queue/bodies.ts";
import type { Delivery } from "../../queue/deliveries.ts";
import { triggerOf } from "../../queue/item-list.ts";
import type { Job } from "../../queue/jobs.ts";
import { openQuestionOf } from "../../queue/questions.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import { recipientOf, senderLabel, titleOfJob, titleOfText } from "../../runtime/reports/job-words.ts";
import { excerptWithMatches, matchesAll, type Phrase, withMatches } from "../../search/word-match.ts";
import { formatTime } from "../../system/time.ts";
import { plainText } from "../chats/topic.ts";
import { errorSentence } from "../sentences.ts";
import { JOBS } from "./item-kinds.ts";

const READ_FOR_A_ROW = 400;
const MOST_PARSED = 4000;

type Dependencies = Needs<"config" | "store">;

export type ActivityRow = ReturnType<typeof rowOfJob> | ReturnType<typeof rowOfSend>;

const SENDS = { answer: "Answer", send: "Message", notice: "Notice", reminder: "Reminder" };
const TRIGGERS = {
  schedule: "Schedule",
  webhook: "Webhook",
  wake: "A later run that it asked for",
  task: "Task",
  manual: "Run by hand",
};

export function rowOfJob(runtime: Dependencies, job: Job, phrases: Phrase[]) {
  const { store } = runtime;
  const title = titleOfJob(job);
  const isAsking = openQuestionOf(store, job) !== undefined;
  const answer = loadBody(store, job, "answer")?.text ?? "";
  const outcome = job.error && !isAsking ? errorOf(job) : plainStart(answer);
  const matched = phrases.length > 0 ? textWithMatch(JOBS.textsOf(store, job), title, phrases) : undefined;
  return {
    type: "job" as const,
    id: job.id,
    state: isAsking ? ("asking" as const) : job.state,
    created: formatTime(job.created),
    title: withMatches(title, phrases),
    excerpt: excerptWithMatches(matched === answer ? withoutMarkup(answer) : (matched ?? outcome), phrases),
    about: `${job.agent} · ${triggerLabel(runtime, job)}`,
  };
}

export function rowOfSend(runtime: Dependencies, send: Delivery, phrases: Phrase[]) {
  const title = titleOfSend(send);
  const matched = textWithMatch([textWithNames(send.message), errorOf(send)], title, phrases);
  return {
    type: "send" as const,
    id: send.id,
    state: send.state,
    created: formatTime(send.created),
    title: withMatches(title, phrases),
    excerpt: excerptWithMatches(matched ?? errorOf(send), phrases),
    about: destinationOf(runtime, send),
  };
}

export function titleOfSend({ message }: Delivery): string {
  return titleOfText(plainStart(textWithNames(message)));
}

export function destinationOf(runtime: Dependencies, send: Delivery): string {
  return `${SENDS[send.kind]} to ${recipientOf(runtime, send)} on ${send.channel}`;
}

/** What started it. */
export function triggerLabel({ config }: Needs<"config">, job: Job): string {
  const { spawned, isFromOwner } = job.request;
  const trigger = triggerOf(job);
  if (trigger === "call") return spawned ? "As a sub-agent" : "Called by a program";
  if (trigger !== "message") return TRIGGERS[trigger];
  return senderLabel(config(), job) ?? (isFromOwner ? "From you" : "From a script");
}

function errorOf({ error }: Job | Delivery): string {
  return error ? errorSentence(error, true) : "";
}

/** A long text would be slow to parse, for one line of it. */
const withoutMarkup = (text: string) => (text.length > MOST_PARSED ? text : plainText({ role: "assistant", text }));

const plainStart = (text: string) => plainText({ role: "assistant", text }, READ_FOR_A_ROW);

/** The first text that shows a match which the title does not. */
function textWithMatch(texts: string[], title: string, phrases: Phrase[]): string | undefined {
  const unseen = phrases.filter((phrase) => !matchesAll(title, [phrase]));
  return texts.find((text) => unseen.some((phrase) => matchesAll(text, [phrase])));
}
