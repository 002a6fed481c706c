import type { Agent } from "../../config/agent.ts";
import type { AbilityName } from "../../config/schema.ts";
import { rememberNote } from "../../queue/history.ts";
import type { Job } from "../../queue/jobs.ts";
import { loadSnapshot, type Snapshot } from "../../queue/snapshots.ts";
import type { Reader, Tx } from "../../queue/store.ts";
import { isTask, messagesFor, type Task } from "../../queue/tasks.ts";
import { oneLine, shorten } from "../../system/text.ts";
import { HOUR, SECOND } from "../../system/time.ts";

// How a task's run differs from its parent's, and how a chat hears of it.

const TIMEOUT = (2 * HOUR) / SECOND;
/** Their tools serve only a run that answers a person. */
const WITHHELD: AbilityName[] = ["schedules", "tasks", "programs"];

/** A task stores its parent's settings whole, so that they can be compared with bf.yaml. It runs under fewer. */
export function snapshotToRun(store: Reader, job: Job): Snapshot {
  const snapshot = loadSnapshot(store, job.snapshot);
  return isTask(job) ? { ...snapshot, agent: narrowed(snapshot.agent, job) } : snapshot;
}

function narrowed(agent: Agent, { request: { task } }: Task): Agent {
  return {
    ...agent,
    model: task.model ?? agent.model,
    abilities: agent.abilities?.filter((name) => !WITHHELD.includes(name)),
    reminders: undefined,
    wake: undefined,
    timeout: TIMEOUT,
    // Hours of work are too costly to repeat unasked.
    idempotent: false,
  };
}

export function shortId({ id }: Pick<Job, "id">): string {
  return id.slice(0, 8);
}

export function titleOf({ request }: Task): string {
  return `"${request.task.title}"`;
}

/** A line for each message that a task which has ended did not get. */
export function unreadLines(store: Reader, task: Task): string[] {
  const unread = messagesFor(store, task).filter(({ state }) => state === "waiting");
  return unread.map(({ text }) => `It ended before it got this: ${shorten(oneLine(text), 200)}`);
}

/** So that the next turn in its chat knows. */
export function noteInTasksChat(tx: Tx, { id, request }: Task, text: string): void {
  rememberNote(tx, request.reportTo, text, { job: id });
}
