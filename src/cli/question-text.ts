import type { QuestionState } from "../queue/questions.ts";
import type { QuestionDetail } from "../runtime/reports/questions.ts";

/** Completes "question 3f9c61 …". */
export const QUESTION_STATES: Record<QuestionState, string> = {
  open: "waits for an answer",
  allowed: "was allowed",
  denied: "was denied",
  answered: "was answered",
  ignored: "was denied by another message",
  expired: "was denied after a day without an answer",
  withdrawn: "needs no answer any more",
};

/** The bar keeps what the model wrote from passing for our words. */
export function questionText({ heading, subject, why, origin, message }: QuestionDetail): string {
  return [
    `${heading}:`,
    ...subject.split("\n").map((line) => `│ ${line}`),
    ...(why ? [`A hook says: ${why}`] : []),
    `Started by ${origin}${message ? `: ${message}` : "."}`,
  ].join("\n");
}
