import type { Job } from "../../queue/jobs.ts";
import { isOwnersTerminal } from "../../runtime/abilities/learning/lessons.ts";
import { typedMessage, whyUnanswered } from "../../runtime/intake/typed.ts";
import { newChatId } from "../../runtime/jobs/local-message.ts";
import { runRow } from "../../runtime/reports/rows.ts";
import { Caller } from "../../runtime/service/caller.ts";
import { cancel } from "../../runtime/service/resolve.ts";
import { askYesOrNo, Stopped } from "../ask.ts";
import { openForRun, runtimeOptions } from "../context.ts";
import { type HarnessName, PRODUCTS } from "../harness-list.ts";
import { tell } from "../setup/messages.ts";
import { errorInWords, heading } from "./screen.ts";

const HELLO = "Hello! In two sentences, what can you do for me?";

/** Has the assistant answer one message, as it would any other. */
export async function sayHello(root: string, harness: HarnessName, given: boolean | undefined) {
  if (given === false) return "skipped";
  const { title } = PRODUCTS[harness];
  heading("First answer");
  tell(`To see that it works, bf sends ${title} one message. That is one model call, on your plan or API key.`);
  if (!(given ?? (await askYesOrNo("Send it?", true)))) return "skipped";

  const caller = new Caller(runtimeOptions({ brain: root }, openForRun), { isImpatient: true });
  do {
    tell(`\n> ${HELLO}\nWaiting for ${title}…\n`);
    const job = await send(caller);
    if (job.state === "done") {
      tell(runRow(caller.runtime.store, job.id).text || `${title} ran, and had nothing to say.`);
      return "answered";
    }
    const reason = whyUnanswered(caller.runtime, job);
    // Left in the queue, it would be sent later without being asked for, or stand in bf status as a failure.
    if (job.state !== "cancelled") await cancel(caller.runtime, job.id);
    if (caller.runtime.stopping.aborted) throw new Stopped();
    tell(`No answer came. ${errorInWords(reason)}\nYou can put that right in another terminal.`);
  } while (await askYesOrNo("Try again?", true));
  return "failed";
}

async function send(caller: Caller): Promise<Job> {
  const message = typedMessage(caller.runtime, { text: HELLO, chatId: newChatId(), isFromOwner: isOwnersTerminal() });
  const job = await caller.settled((await caller.submit(message)).id);
  await caller.drained();
  return job;
}
