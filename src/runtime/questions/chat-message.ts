import { MAIN_SPACE } from "../../config/people.ts";
import type { Job } from "../../queue/jobs.ts";
import type { Outgoing } from "../../queue/message.ts";
import type { Question } from "../../queue/questions.ts";
import { isTask } from "../../queue/tasks.ts";
import { oneLine, shorten } from "../../system/text.ts";
import { nameOfSpace } from "../jobs/spaces.ts";
import { spellOut } from "./call-text.ts";
import { extentOfYes, type ShownQuestion, showQuestion } from "./wording.ts";

// A question as Markdown with buttons. All that a model, a hook or a sender wrote is set as code, so that none of it
// can pass for our words or become a link.

/** A longer call would push the buttons off a phone's screen. */
const MOST_INLINE = { characters: 1500, lines: 30 };
const MARKUP = /[\\`*_[\]<>~|&:@/]/;

/** An owner who is asked about someone else's work must not see that person's message or titles. */
function withoutPrivateWords(question: Question, job: Job): ShownQuestion {
  const shown = { ...showQuestion(question, job), message: undefined };
  // The person chose the schedule's name too.
  return job.request.schedule ? { ...shown, origin: `work in ${nameOfSpace(question.space ?? MAIN_SPACE)}` } : shown;
}

/** `takesPlainAnswer`: it goes to the conversation that its run answers. */
export function questionMessage(question: Question, job: Job, takesPlainAnswer: boolean, isAnothers = false) {
  const shown = isAnothers ? withoutPrivateWords(question, job) : showQuestion(question, job);
  const { heading, subject, why, origin, message, always } = shown;
  const isLong = subject.length > MOST_INLINE.characters || subject.split("\n").length > MOST_INLINE.lines;
  const { buttons, hint } = waysToAnswer(question, job, always, takesPlainAnswer);
  const name = `question-${question.id}.txt`;
  const paragraphs = [
    isLong
      ? `${literal(heading)}. It is long, so read all of it in ${name}.`
      : `${literal(heading)}:\n${fenced(subject)}`,
    why && `A hook says: ${inlineCode(why)}`,
    `Started by ${literal(origin)}${message ? `: ${inlineCode(message)}` : "."}`,
    hint,
  ];
  const document = isLong ? { name, text: `${subject}\n` } : undefined;
  return { text: paragraphs.filter(Boolean).join("\n\n"), buttons, document } satisfies Partial<Outgoing>;
}

function waysToAnswer({ id, request }: Question, job: Job, always: string | undefined, takesPlainAnswer: boolean) {
  // As code, which a tap copies whole. Telegram would link a bare command, and send it without its id.
  const code = (name: string) => inlineCode(`/${name} ${id}`);
  if (request.kind === "choice") {
    const labelOf = (choice: string, index: number) => shorten(`${index + 1}. ${spellOut(oneLine(choice))}`, 40);
    const buttons = request.choices.map((one, index) => ({
      label: labelOf(one, index),
      command: `/answer ${id} #${index + 1}`,
    }));
    const how = takesPlainAnswer ? "Write your answer" : `Send ${code("answer")} with your answer`;
    return { buttons, hint: `${how}, or ${code("deny")} to give none.` };
  }
  const buttons = [
    { label: "Allow", command: `/allow ${id}` },
    { label: "Always", command: `/always ${id}` },
    { label: "Deny", command: `/deny ${id}` },
  ];
  const lines = [
    `- ${code("allow")}: ${extentOfYes(request.kind)}`,
    `- ${code("always")}: from now on, ${always}`,
    `- ${code("deny")}: no${isTask(job) ? "" : " (any other message also means no)"}`,
  ];
  return { buttons, hint: lines.join("\n") };
}

function ticksBeyond(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

function fenced(text: string): string {
  return `${ticksBeyond(text, 3)}\n${text}\n${ticksBeyond(text, 3)}`;
}

/** One line as Markdown's inline code. */
export function inlineCode(line: string): string {
  const padding = line.includes("`") ? " " : "";
  return ticksBeyond(line, 1) + padding + line + padding + ticksBeyond(line, 1);
}

/** Our sentence, in which a sender's or a tool's name may hold what Markdown would act on. */
function literal(sentence: string): string {
  return sentence.replace(/[^\s,]+/g, (word) => (MARKUP.test(word) ? inlineCode(word) : word));
}
