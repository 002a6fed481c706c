import { textWithNames } from "../../channels/files.ts";
import { loadBody } from "../../queue/bodies.ts";
import type { Delivery } from "../../queue/deliveries.ts";
import { type ItemFilter, itemsAfter, listDeliveries, listJobs, triggerOf } from "../../queue/item-list.ts";
import type { Item } from "../../queue/items.ts";
import type { Job } from "../../queue/jobs.ts";
import type { Table } from "../../queue/states.ts";
import type { Reader } from "../../queue/store.ts";
import { askedOf } from "../../runtime/reports/job-words.ts";

/** How jobs, or sends, are listed and searched. */
export interface ItemKind<One extends Item> {
  table: Table;
  list(store: Reader, filter: ItemFilter, before: number, limit: number): One[];
  after(store: Reader, seq: number, limit: number): One[];
  /** What a search goes through. */
  textsOf(store: Reader, item: One): string[];
  /** They let the index narrow a search by a filter, so they must include whatever `labelsWanted` asks of the item. */
  labelsOf(item: One): string[];
}

export const JOBS: ItemKind<Job> = {
  table: "jobs",
  list: listJobs,
  after: itemsAfter.jobs,
  textsOf(store, job) {
    const { task, schedule, webhook, message } = job.request;
    const files = message?.attachments?.map(({ name }) => name).join(" ");
    const said = job.error && loadBody(store, job, "harness_error");
    const outcome = [loadBody(store, job, "answer")?.text, job.error, said];
    return [task?.title, schedule, webhook?.name, askedOf(job), files, ...outcome].flatMap((text) => text || []);
  },
  labelsOf: (job) => [...sharedLabels(job), `trigger ${triggerOf(job)}`],
};

export const SENDS: ItemKind<Delivery> = {
  table: "deliveries",
  list: listDeliveries,
  after: itemsAfter.deliveries,
  textsOf: (_store, { message, error }) => [textWithNames(message), error ?? ""],
  labelsOf: (send) => [
    ...sharedLabels(send),
    send.kind === "answer" && send.state === "delivered" ? "sent answer" : "no sent answer",
  ],
};

function sharedLabels({ state, agent }: Job | Delivery): string[] {
  const ended: Record<string, string> = { done: "done", delivered: "done", cancelled: "cancelled" };
  return [ended[state] ?? "unfinished", `agent ${agent}`];
}

export function labelsWanted({ standing, agent, trigger, hiddenKinds }: ItemFilter): string[] {
  const isUnfinished = standing === "needs-you" || standing === "under-way";
  return [
    isUnfinished ? "unfinished" : standing !== "other" && standing,
    agent && `agent ${agent}`,
    trigger && `trigger ${trigger}`,
    hiddenKinds?.includes("answer") && "no sent answer",
  ].flatMap((label) => label || []);
}
