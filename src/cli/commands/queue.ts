import { findItem, itemDetail, listQueue } from "../../queue/listing.ts";
import { deliverNow } from "../../runtime/outbox/deliver.ts";
import { cancel, retry } from "../../runtime/service/resolve.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { UsageFailure } from "../../system/failure.ts";
import { signalQueueChange } from "../../system/queue-signal.ts";
import { openRuntime } from "../context.ts";
import { fail, type GlobalOptions, localTime, paragraphs, print, table } from "../output.ts";
import { undelivered } from "../undelivered.ts";

interface Options extends GlobalOptions {
  limit: number;
  retry?: boolean;
  cancel?: boolean;
}

export async function queue(id: string | undefined, options: Options) {
  if (id === undefined && (options.retry || options.cancel)) {
    throw new UsageFailure("name the job or delivery, as in bf queue ID --retry");
  }
  const runtime = openRuntime(options);
  if (id === undefined) return print(options, listQueue(runtime.store, options.limit), showList);
  if (options.cancel) await cancel(runtime, id);
  if (options.retry) await retryNow(runtime, id);
  const detail = itemDetail(runtime.store, findItem(runtime.store, id));
  print(options, detail, options.retry || options.cancel ? showDecision : showDetail);
}

async function retryNow(runtime: Runtime, id: string): Promise<void> {
  const { delivery } = await retry(runtime, id);
  if (!delivery) return;
  const problem = undelivered(await deliverNow(runtime, delivery));
  signalQueueChange(runtime.brain.stateDir);
  if (problem) fail(problem);
}

function showList({ jobs, deliveries, wakes, reminders }: ReturnType<typeof listQueue>): string {
  const outcome = (item: (typeof jobs | typeof deliveries)[number]) => [
    item.state,
    String(item.attempts),
    localTime(item.updated),
    item.error ?? "",
  ];
  const section = (header: string[], rows: string[][]) => rows.length > 0 && table([header, ...rows]);
  const outcomeHeader = ["STATE", "TRIES", "UPDATED", ""];
  const text = paragraphs(
    section(
      ["JOB", "ASSISTANT", "KIND", ...outcomeHeader],
      jobs.map((job) => [job.id.slice(0, 8), job.assistant, job.kind, ...outcome(job)]),
    ),
    section(
      ["DELIVERY", "CHANNEL", "JOB", ...outcomeHeader],
      deliveries.map((send) => [send.id.slice(0, 8), send.channel, send.job?.slice(0, 8) ?? "", ...outcome(send)]),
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

function showDecision({ id, state }: { id: string; state: string }): string {
  return `${id.slice(0, 8)} is ${state}.${state === "queued" ? " bf watch or bf update will run it." : ""}`;
}

function showDetail(detail: object): string {
  const present = Object.entries(detail).filter(([, value]) => (value ?? "") !== "");
  const isLong = ([name]: [string, unknown]) => ["input", "prompt", "output", "harness_error", "text"].includes(name);
  const asText = (value: unknown) => (typeof value === "object" ? JSON.stringify(value) : String(value));
  return paragraphs(
    table(present.filter((field) => !isLong(field)).map(([name, value]) => [name, asText(value)])),
    ...present.filter(isLong).map(([name, value]) => `── ${name} ──\n${asText(value).trimEnd()}`),
  );
}
