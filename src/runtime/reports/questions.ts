import { getJob, type Job } from "../../queue/jobs.ts";
import { findItem, itemDetail, type jobSummary, listQueue } from "../../queue/listing.ts";
import { expiryOf, findQuestion, openQuestionOf, openQuestions, type Question } from "../../queue/questions.ts";
import type { Reader } from "../../queue/store.ts";
import { formatTime } from "../../system/time.ts";
import { spellOut } from "../questions/call-text.ts";
import { showQuestion } from "../questions/wording.ts";

// The queue with its questions, as people and programs see it. A summary holds no private text; a detail does.

export type QuestionDetail = ReturnType<typeof questionDetail>;

export function questionSummary(question: Question) {
  const { id, job, agent, request, state, created } = question;
  const times = { created: formatTime(created), expires: formatTime(expiryOf(question)) };
  return { id, job, assistant: agent, kind: request.kind, state, ...times };
}

export function questionDetail(store: Reader, question: Question) {
  const { request, job } = question;
  const choices = request.kind === "choice" ? request.choices.map(spellOut) : undefined;
  return { ...questionSummary(question), ...showQuestion(question, getJob(store, job)), choices };
}

/** Those of these jobs, and of their sub-agents at any depth. */
export function openQuestionsUnder(store: Reader, jobs: Pick<Job, "id">[]): Question[] {
  const isUnder = (id: string | null): boolean =>
    id !== null && (jobs.some((job) => job.id === id) || isUnder(getJob(store, id).parent));
  return openQuestions(store).filter(({ job }) => isUnder(job));
}

/** A job that waits for an answer names its question, and has no error. */
export function withQuestion<Summary extends ReturnType<typeof jobSummary>>(store: Reader, job: Summary) {
  const question = openQuestionOf(store, job)?.id;
  return { ...job, error: question ? null : job.error, waits_for: question };
}

export function queueReport(store: Reader, limit: number) {
  const listing = listQueue(store, limit);
  const questions = openQuestions(store).slice(0, limit).map(questionSummary);
  return { ...listing, jobs: listing.jobs.map((job) => withQuestion(store, job)), questions };
}

/** A question's id shows its job, with that question even if it is closed. */
export function itemReport(store: Reader, id: string) {
  const named = findQuestion(store, id);
  const detail = itemDetail(store, findItem(store, named?.job ?? id));
  if (!("assistant" in detail)) return detail;
  const question = named ?? openQuestionOf(store, detail);
  return { ...withQuestion(store, detail), question: question && questionDetail(store, question) };
}

/** For someone with a terminal. */
export function howToAnswer(assistant: string, question: string): string {
  const how = `see it with bf queue ${question}, then add --allow, --always, --deny or --answer TEXT`;
  return `${assistant} waits for an answer to question ${question}; ${how}`;
}
