import { textWithNames } from "../../channels/files.ts";
import { logOf } from "../../programs/lifecycle.ts";
import { keptPlace, placeOfMessage } from "../../queue/chats.ts";
import { countUndecided } from "../../queue/concerns.ts";
import { followersOf } from "../../queue/followers.ts";
import { getJob, type Job } from "../../queue/jobs.ts";
import { deliverySummary, findItem, jobSummary } from "../../queue/listing.ts";
import { openQuestions, type Question } from "../../queue/questions.ts";
import type { Reader } from "../../queue/store.ts";
import { endOfLog } from "../../system/log.ts";
import { shorten } from "../../system/text.ts";
import type { Needs } from "../jobs/context.ts";
import { type Concern, disabledAssistants, findConcerns } from "./concerns.ts";
import { askedOf, senderLabel, titleOfJob, titleOfText } from "./job-words.ts";
import { questionDetail } from "./questions.ts";
import { sensorWarnings } from "./status.ts";
import { isUrgent, type Trouble, type TroubleKind, troublesAmong } from "./troubles.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "processes" | "retries" | "steering">;

/** The rest is a link away. */
const LONGEST_TEXT = 500;

const LOGS: Partial<Record<TroubleKind, (name: string) => string>> = {
  sensor: (name) => name,
  routine: (name) => name,
  program: logOf,
  dream: () => "brain.dream",
  stream: (name) => `channel.${name}.stream`,
  read: (name) => `channel.${name}.read`,
  unsent: (name) => `channel.${name}.send`,
};

/** The troubles, and how many questions and stuck items there are beside them. Those two lists come in pages. */
export function inboxReport(runtime: Dependencies) {
  const troubles = troublesAmong(runtime, findConcerns(runtime).concerns);
  return {
    troubles: troubles.map((trouble) => ({ ...trouble, isUrgent: isUrgent(trouble), log: logFor(runtime, trouble) })),
    ...countItems(runtime),
    warnings: sensorWarnings(runtime, runtime.config()) ?? [],
    folder: runtime.brain.root,
  };
}

/** How many things the inbox holds. */
export function countInbox(runtime: Dependencies, concerns: Concern[]): number {
  const { questions, undecided } = countItems(runtime);
  return troublesAmong(runtime, concerns).length + questions + undecided;
}

export function questionInInbox(store: Reader, question: Question) {
  const chat = keptPlace(store, placeOfMessage(getJob(store, question.job).request));
  return { ...questionDetail(store, question), chat };
}

/** A job with what it was asked, or a send with its text. `joined` counts the later messages that share a job's turn. */
export function undecidedInInbox(runtime: Needs<"config" | "store">, id: string) {
  const { store } = runtime;
  const { job, delivery } = findItem(store, id);
  if (job) {
    const [title, chat] = [titleOfJob(job), keptPlace(store, placeOfMessage(job.request))];
    const text = shorten(askedOf(job) || title, LONGEST_TEXT);
    return {
      item: jobSummary(job),
      title,
      text,
      from: sourceLabel(runtime, job),
      joined: followersOf(store, job).length,
      chat,
    };
  }
  const text = shorten(textWithNames(delivery.message), LONGEST_TEXT);
  const chat = keptPlace(store, { channel: delivery.channel, conversation: delivery.message.conversation });
  return { item: deliverySummary(delivery), title: titleOfText(text), text, from: null, joined: 0, chat };
}

function sourceLabel({ config }: Needs<"config">, job: Job): string | null {
  const { schedule, webhook, task } = job.request;
  if (task) return `The task ${task.title}`;
  if (webhook) return `The webhook ${webhook.name}`;
  if (schedule) return `The schedule ${schedule}`;
  return senderLabel(config(), job) ?? null;
}

function countItems(runtime: Needs<"config" | "store">) {
  try {
    const { store, config } = runtime;
    return { questions: openQuestions(store).length, undecided: countUndecided(store, disabledAssistants(config())) };
  } catch {
    // A queue that cannot be read is among the troubles.
    return { questions: 0, undecided: 0 };
  }
}

function logFor({ brain }: Needs<"brain">, { kind, name = "" }: Trouble): string {
  const log = LOGS[kind]?.(name);
  return log ? endOfLog(brain.root, log) : "";
}
