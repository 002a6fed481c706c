import { type Activity, type ActivityMessages, activityText } from "../../channels/activity.ts";
import type { TurnEvent } from "../../harnesses/harness.ts";
import { dropActivity, type PostedActivity, postedActivities, saveActivity } from "../../queue/activity.ts";
import type { Job } from "../../queue/jobs.ts";
import { openQuestionOf } from "../../queue/questions.ts";
import type { AttemptFailure } from "../../queue/states.ts";
import { describe } from "../../system/failure.ts";
import { noteInLog } from "../../system/log.ts";
import { DAY, MINUTE, SECOND } from "../../system/time.ts";
import { withTimeout } from "../../system/timeout.ts";
import type { Needs } from "../jobs/context.ts";
import { withGrace } from "./grace.ts";
import { describeCall, withoutDetails } from "./tool-wording.ts";

// The progress message of a live turn. It is no delivery: nothing waits for it, and its failures go only to the log.

type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "processes" | "channel" | "stopping">;

const WORKING: Activity = { action: "Working" };
const WAITING: Activity = { action: "Waiting for an answer" };

const FIRST_AFTER = 10 * SECOND;
const EDIT_EVERY = 3 * SECOND;
/** Edits count towards the rate limit that the answer has to pass. */
const PAUSE_AFTER_FAILURE = MINUTE;
const LONGEST_CALL = 20 * SECOND;
/** Telegram removes no older message. */
const REMOVABLE_FOR = 2 * DAY;

export interface ActivityDisplay {
  onEvent(event: TurnEvent): void;
  /** Has the message removed, and does not wait for that. */
  end(): void;
}

/** Shows what a job is doing in one message of its conversation, once it has taken long, if its channel can. */
export function showActivity(runtime: Dependencies, job: Job): ActivityDisplay {
  const ended = new AbortController();
  // Commands and paths are for the owner's eyes alone.
  const showsDetails = job.request.isFromOwner && !job.request.message?.group;
  let activity: Activity = WORKING;
  let hasBegun = false;
  const current = () => (openQuestionOf(runtime.store, job) ? WAITING : activity);
  function begin() {
    if (hasBegun) return;
    hasBegun = true;
    keepShown(runtime, job, current, ended.signal).catch((error) => log(runtime, job, "failed", describe(error)));
  }
  // Each try during an outage would post a message, so a later try waits for a sign of the model.
  if (job.error === null) begin();
  return {
    onEvent(event) {
      begin();
      if (event.type === "refusal") activity = WORKING;
      if (event.type === "reply") activity = { action: "Writing the answer" };
      if (event.type === "tool")
        activity = describeCall(showsDetails ? event : withoutDetails(event), runtime.brain.root);
    },
    end: () => ended.abort(),
  };
}

/** Removes the messages that a killed process left, or that could not be removed at the time. */
export async function removeLeftActivities(runtime: Dependencies): Promise<void> {
  const { store, processes } = runtime;
  const left = postedActivities(store).filter(({ owner }) => !owner || !processes.isAlive(owner));
  await Promise.all(left.map((one) => remove(runtime, one)));
}

async function keepShown(runtime: Dependencies, job: Job, current: () => Activity, ended: AbortSignal): Promise<void> {
  const { store, clock, processes } = runtime;
  const { channel = "", message } = job.request;
  if (!message || !hasActivityMessages(runtime, channel)) return;
  await clock.sleep(FIRST_AFTER, ended);
  const messages = ended.aborted ? undefined : await runtime.channel(channel).loadActivity?.();
  if (!messages || ended.aborted) return;

  const first = current();
  const { receipt, failure } = await bounded(runtime, (signal) => messages.post(message.conversation, first, signal));
  // It may have been shown all the same, so another try could leave two.
  if (!receipt) return log(runtime, job, "could not be sent", failure?.error);
  const posted = { agent: job.agent, channel, receipt, posted: clock.now(), owner: processes.self };
  try {
    store.commit((tx) => saveActivity(tx, posted));
    await keepEdited(runtime, { messages, posted, first, current }, ended);
  } finally {
    await remove(runtime, posted);
  }
}

function hasActivityMessages(runtime: Dependencies, channel: string): boolean {
  return runtime.config().channels.has(channel) && runtime.channel(channel).loadActivity !== undefined;
}

interface Editing {
  messages: ActivityMessages;
  posted: PostedActivity;
  first: Activity;
  current(): Activity;
}

async function keepEdited(runtime: Dependencies, editing: Editing, ended: AbortSignal): Promise<void> {
  const { messages, posted, first, current } = editing;
  let shown = activityText(first);
  for (;;) {
    await runtime.clock.sleep(EDIT_EVERY, ended);
    if (ended.aborted) return;
    const activity = current();
    if (activityText(activity) === shown) continue;
    const failure = await messages.edit(posted.receipt, activity, withTimeout(ended, LONGEST_CALL));
    if (failure?.kind !== "waiting") shown = activityText(activity);
    if (!failure || ended.aborted) continue;
    log(runtime, posted, "could not be edited", failure.error);
    await runtime.clock.sleep(Math.max(PAUSE_AFTER_FAILURE, failure.after ?? 0), ended);
  }
}

async function remove(runtime: Dependencies, posted: PostedActivity): Promise<void> {
  const failure = await tryRemoving(runtime, posted).catch(
    (error): AttemptFailure => ({ kind: "waiting", error: describe(error) }),
  );
  if (failure) log(runtime, posted, "could not be removed", failure.error);
  const mayWorkLater = failure && failure.kind !== "final" && runtime.clock.now() - posted.posted < REMOVABLE_FOR;
  runtime.store.commit((tx) =>
    mayWorkLater ? saveActivity(tx, { ...posted, owner: undefined }) : dropActivity(tx, posted),
  );
}

async function tryRemoving(runtime: Dependencies, posted: PostedActivity): Promise<AttemptFailure | undefined> {
  const { channel, receipt } = posted;
  const messages = hasActivityMessages(runtime, channel) && (await runtime.channel(channel).loadActivity?.());
  if (!messages) return { kind: "final", error: `the channel ${channel} has changed` };
  return bounded(runtime, (signal) => messages.remove(receipt, signal));
}

/** Not cut off when its job ends, since a message that is posted must also be removed. */
function bounded<T>({ stopping }: Needs<"stopping">, call: (signal: AbortSignal) => Promise<T>): Promise<T> {
  return withGrace(stopping, (cutOff) => call(withTimeout(cutOff, LONGEST_CALL)));
}

function log({ brain }: Needs<"brain">, { agent }: { agent: string }, what: string, why = ""): void {
  noteInLog(brain.root, agent, `the progress message ${what}: ${why}`);
}
