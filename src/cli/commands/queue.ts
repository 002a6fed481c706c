import { reminderSummary } from "../../queue/reminders.ts";
import { deliverNow } from "../../runtime/outbox/deliver.ts";
import type { Reply } from "../../runtime/questions/answers.ts";
import { itemReport, queueReport } from "../../runtime/reports/questions.ts";
import { dropIfReminder } from "../../runtime/service/reminder-decisions.ts";
import { answer, cancel, retry } from "../../runtime/service/resolve.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { UsageFailure } from "../../system/failure.ts";
import { signalQueueChange } from "../../system/queue-signal.ts";
import { openRuntime } from "../context.ts";
import { fail, type GlobalOptions, paragraphs, print } from "../output.ts";
import { showDetail } from "../queue-detail.ts";
import { showDecision, showList, showQuestion } from "../queue-text.ts";
import { undelivered } from "../undelivered.ts";

interface Options extends GlobalOptions {
  limit: number;
  retry?: boolean;
  cancel?: boolean;
  allow?: boolean;
  always?: boolean;
  deny?: boolean;
  answer?: string;
}

const DECISIONS = ["retry", "cancel", "allow", "always", "deny", "answer"] as const;

export async function queue(id: string | undefined, options: Options) {
  const [decision, another] = DECISIONS.filter((name) => options[name] !== undefined);
  if (another) throw new UsageFailure(`--${decision} and --${another} exclude each other; give one`);
  const isAnswer = decision !== undefined && decision !== "retry" && decision !== "cancel";
  if (id === undefined && isAnswer) throw new UsageFailure(`name the question, as in bf queue ID --${decision}`);
  if (id === undefined && decision)
    throw new UsageFailure(`say which one, as in bf queue ID --${decision}; bf queue lists the ids`);
  const runtime = openRuntime(options);
  if (id === undefined) return print(options, queueReport(runtime.store, options.limit), showList);
  if (isAnswer) return answerNow(runtime, id, { kind: decision, text: options.answer ?? "" }, options);
  const reminder = options.cancel && (await dropIfReminder(runtime, id));
  if (reminder) {
    return print(options, { ...reminderSummary(reminder), kind: "reminder", state: "cancelled" }, showDecision);
  }
  if (options.cancel) await cancel(runtime, id);
  if (options.retry) await retryNow(runtime, id);
  print(options, itemReport(runtime.store, id), decision ? showDecision : showDetail);
}

async function answerNow(runtime: Runtime, id: string, reply: Reply, options: Options): Promise<void> {
  const question = await answer(runtime, id, reply);
  print(options, itemReport(runtime.store, question.id), (detail) =>
    paragraphs(showQuestion(detail), showDecision(detail)),
  );
}

async function retryNow(runtime: Runtime, id: string): Promise<void> {
  const { delivery } = await retry(runtime, id);
  if (!delivery) return;
  const problem = undelivered(await deliverNow(runtime, delivery));
  signalQueueChange(runtime.brain.stateDir);
  if (problem) fail(problem);
}
