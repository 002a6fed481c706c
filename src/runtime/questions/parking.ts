import { type Job, moveJob, setStarted } from "../../queue/jobs.ts";
import { closeQuestion, currentQuestion, expiryOf, type Question } from "../../queue/questions.ts";
import type { Tx } from "../../queue/store.ts";
import type { Needs } from "../jobs/context.ts";
import { announce, sendQuestion, tellAbout } from "./sending.ts";

// A parked job is queued, and put off until its question expires. An answer frees it sooner.

/** Ends an attempt that stands at a question, and uses up none of its tries. */
export function parkJob(tx: Tx, { config }: Needs<"config">, job: Job): Job {
  const question = currentQuestion(tx, job.id);
  setStarted(tx, job, false);
  const queued = { state: "queued", owner: null, attemptsBeforeRetry: job.attemptsBeforeRetry + 1 } as const;
  if (question?.state !== "open") return moveJob(tx, job, { ...queued, error: null });
  sendQuestion(tx, config(), question);
  const error = `it waits for an answer to question ${question.id}`;
  return moveJob(tx, job, { ...queued, error, due: expiryOf(question) });
}

/** The question that a job stands at as its attempt begins. It is still open if something else freed the job. */
export function questionAtStart(
  runtime: Needs<"brain" | "config" | "store" | "clock" | "report" | "dispatch">,
  job: Job,
) {
  const { store, clock, config } = runtime;
  const isOverdue = (one: Question | undefined): one is Question =>
    one?.state === "open" && clock.now() >= expiryOf(one);
  const question = currentQuestion(store, job.id);
  if (!isOverdue(question)) return question;
  const expired = store.commit((tx) => {
    const current = currentQuestion(tx, job.id);
    if (!isOverdue(current)) return current;
    tellAbout(tx, config(), current, `Question ${current.id} had no answer for a day, so I took that as a no.`);
    return closeQuestion(tx, { ...current, state: "expired" });
  });
  if (expired) announce(runtime, expired);
  return expired;
}
