import type { itemReport, QuestionDetail, queueReport } from "../runtime/reports/questions.ts";
import { plural } from "../system/text.ts";
import { localTime, paragraphs, table } from "./output.ts";
import { QUESTION_STATES, questionText } from "./question-text.ts";

// What `bf queue` shows on a terminal.

type Listing = ReturnType<typeof queueReport>;
type Detail = ReturnType<typeof itemReport>;

export function showList({ jobs, deliveries, wakes, reminders, questions }: Listing): string {
  const section = (header: string[], rows: string[][]) => rows.length > 0 && table([header, ...rows]);
  const outcomeHeader = ["STATE", "TRIES", "UPDATED", ""];
  const text = paragraphs(
    section(
      ["QUESTION", "ASSISTANT", "JOB", "EXPIRES"],
      questions.map(({ id, assistant, job, expires }) => [id, assistant, job.slice(0, 8), localTime(expires)]),
    ),
    section(
      ["JOB", "ASSISTANT", "KIND", ...outcomeHeader],
      jobs.map((job) => [job.id.slice(0, 8), job.assistant, kindOf(job), ...outcomeOf(job)]),
    ),
    section(
      ["DELIVERY", "CHANNEL", "JOB", ...outcomeHeader],
      deliveries.map((send) => [send.id.slice(0, 8), send.channel, send.job?.slice(0, 8) ?? "", ...outcomeOf(send)]),
    ),
    section(
      ["REMINDER", "ASSISTANT", "CHANNEL", "DUE"],
      reminders.map(({ id, assistant, channel, due }) => [id.slice(0, 8), assistant, channel, localTime(due)]),
    ),
    section(
      ["WAKE OF", "DUE", "JOB"],
      wakes.map((wake) => [wake.assistant, localTime(wake.due), wake.job?.slice(0, 8) ?? ""]),
    ),
  );
  return text || "The queue is empty.";
}

function outcomeOf(item: Listing["jobs" | "deliveries"][number]): string[] {
  const question = "waits_for" in item && item.waits_for;
  const [state, remark] = question ? ["waiting", `for an answer to question ${question}`] : [item.state, item.error];
  return [state, String(item.attempts), localTime(item.updated), remark ?? ""];
}

function kindOf({ kind, task, webhook, event_count = 0 }: Listing["jobs"][number]): string {
  if (webhook) return `webhook ${webhook}, ${plural(event_count, "event")}`;
  return task ? "task" : kind;
}

export function showDecision({ id, state }: { id: string; state: string }): string {
  return `${id.slice(0, 8)} is ${state}.${state === "queued" ? " bf watch or bf update will run it." : ""}`;
}

export function showQuestion(detail: Detail): string {
  const question = "question" in detail && detail.question;
  return question ? `${questionText(question)}\n${nextStepOf(question)}` : "";
}

function nextStepOf({ id, kind, state, always }: QuestionDetail): string {
  if (state !== "open") return `Question ${id} ${QUESTION_STATES[state]}.`;
  const flags = kind === "choice" ? "--answer TEXT" : `--allow, --always (${always})`;
  return `Run bf queue ${id} with ${flags} or --deny.`;
}
