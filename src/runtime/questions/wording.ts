import { stringify } from "yaml";
import { HOST_BASH } from "../../config/own-tools.ts";
import { REPLACED } from "../../programs/install.ts";
import { type Job, LOCAL, type TaskOrigin } from "../../queue/jobs.ts";
import type { Installation, Question, Request } from "../../queue/questions.ts";
import { oneLine, shorten } from "../../system/text.ts";
import { callText, spellOut } from "./call-text.ts";
import { coverageOf } from "./scopes.ts";

// What an owner is shown of a question, in a chat, the terminal or the console.

/** A question in plain text, with its hidden characters spelled out. */
export interface ShownQuestion {
  /** Our own words, such as "assistant asks to run this outside the sandbox". */
  heading: string;
  /** The exact call, the host, or the model's question with its numbered choices. */
  subject: string;
  why?: string;
  /** What started the run, and the start of its message. */
  origin: string;
  message?: string;
  /** Completes "from now on, …". */
  always?: string;
}

export function showQuestion({ agent, request }: Question, job: Job): ShownQuestion {
  const { heading, subject, always } = partsOf(request);
  const text = job.request.task?.title ?? job.request.message?.text ?? job.request.input;
  return {
    heading: `${agent} ${heading}`,
    subject: spellOut(subject),
    why: request.kind === "call" && request.why ? spellOut(shorten(oneLine(request.why), 500)) : undefined,
    origin: job.request.task ? taskPhrase(job.request.task) : starterPhrase(job),
    message: text ? spellOut(shorten(oneLine(text), 120)) : undefined,
    always,
  };
}

function partsOf(request: Request): Pick<ShownQuestion, "heading" | "subject" | "always"> {
  if (request.kind === "host") {
    return { heading: "asks to let its commands reach this host", subject: request.host, always: "for this host" };
  }
  if (request.kind === "choice") {
    const choices = request.choices.map((choice, index) => `${index + 1}. ${oneLine(choice)}`);
    return { heading: "has a question", subject: [request.question, ...choices].join("\n") };
  }
  if (request.install) return partsOfInstallation(request.install);
  const { call } = request;
  const tool = call.name.replace(/[^\w.-]/g, "?");
  const verbs: Record<string, string> = { Bash: "run this", [HOST_BASH]: "run this outside the sandbox" };
  const heading = `asks to ${Object.hasOwn(verbs, tool) ? verbs[tool] : `use ${tool}`}`;
  return { heading, subject: callText(call), always: coverageOf(call).inShort };
}

/** As YAML, in whose indented blocks no file's text can pass for the start of another file. */
function partsOfInstallation({ program, files, replaces }: Installation) {
  const place = replaces ? ` in place of the present one (that moves to ${REPLACED} for safekeeping)` : "";
  return {
    heading: `asks to install the program ${program}${place}, and to run it as you, outside any sandbox`,
    subject: stringify(files, { lineWidth: 0, blockQuote: "literal" }).trimEnd(),
    always: "for exactly these files",
  };
}

function taskPhrase({ person, sender, isOwner }: TaskOrigin): string {
  if (isOwner) return person ? `a task for ${person}` : "a task";
  return `a task for ${person ?? spellOut(shorten(sender, 80))}, who is not an owner`;
}

/** Completes "Started by …". */
function starterPhrase({ kind, request }: Job): string {
  const { channel, message, schedule, webhook, isFromOwner, person, spawned } = request;
  if (webhook) return `events that were posted to the webhook ${webhook.name}`;
  if (schedule) return `the schedule ${schedule}`;
  if (kind === "wake") return "a later run that it had planned";
  if (spawned) return "a task from another agent";
  if (kind === "call") return "a program's call";
  if (kind === "manual") return "bf run";
  const place = message?.group ? " in a group" : "";
  if (person) return `a message${place} from ${person}${isFromOwner ? "" : ", who is not an owner"}`;
  if (isFromOwner) return message?.group ? "an owner's message in a group" : "your message";
  if (channel === LOCAL) return "a script's message";
  return `a message on ${channel} from ${spellOut(shorten(message?.sender ?? "", 80))}, who is not an owner`;
}

export function extentOfYes(kind: Request["kind"]): string {
  return kind === "host" ? "for the rest of this run" : "this once";
}
