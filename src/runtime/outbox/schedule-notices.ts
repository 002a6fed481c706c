import { routeOf } from "../../channels/open.ts";
import type { Conversation } from "../../queue/chats.ts";
import { withoutTerminalRemedy } from "../../queue/faults.ts";
import { type Job, LOCAL } from "../../queue/jobs.ts";
import { markNotified, wasNotified } from "../../queue/notices.ts";
import type { Needs } from "../jobs/context.ts";
import { controllersOn, queueNotice, rememberNotice } from "./addresses.ts";
import { describeStuck } from "./wording.ts";

// Whoever set a schedule by talking hears of its trouble in that chat, with or without `control`.

type Dependencies = Needs<"config" | "store">;

/** Tells a chat, unless something with this key has been told, or its channel cannot send. */
export function tellChatOnce({ config, store }: Dependencies, key: string, text: string, where: Conversation): void {
  const isLocal = where.channel === LOCAL;
  if (wasNotified(store, key) || !(isLocal || routeOf(config().channels.get(where.channel)))) return;
  store.commit((tx) => {
    markNotified(tx, key);
    if (isLocal) rememberNotice(tx, where, text);
    else queueNotice(tx, config(), "", { ...where, reply_to: "" }, text);
  });
}

export function tellOfFailedRun(runtime: Dependencies, key: string, job: Job): void {
  const { schedule, scheduleId, reportTo } = job.request;
  if (!scheduleId || !reportTo) return;
  const hasCommands = controllersOn(runtime.config(), reportTo.channel).length > 0;
  const trouble = hasCommands ? describeStuck(job) : `${withoutTerminalRemedy(job.error)}.\nAsk me to set it again.`;
  tellChatOnce(runtime, key, `The schedule ${schedule} failed, and waits for you: ${trouble}`, reportTo);
}
