import { dispatchGroupOf } from "../config/agent.ts";
import { newId } from "../system/ids.ts";
import { type Item, type Move, moveItem } from "./items.ts";
import { type Job, releaseNextJob } from "./jobs.ts";
import type { Outgoing, Receipt } from "./message.ts";
import type { Queue } from "./open.ts";
import type { DeliveryState } from "./states.ts";

export interface Delivery extends Item {
  state: DeliveryState;
  /** The last two are asides: they neither hold a conversation nor wait behind one. */
  kind: "answer" | "send" | "notice" | "reminder";
  /** When a reminder was due. */
  meant: number | null;
  /** The parts of a long message that have been sent. */
  parts: Receipt[];
  channel: string;
  job: string | null;
  agent: string | null;
  /** The line of jobs that waits for it. */
  holds: string | null;
  /** A fingerprint of how its channel sent when it was made. */
  route: string;
  message: Outgoing;
  receipt: Receipt | null;
}

export interface NewDelivery {
  id?: string;
  channel: string;
  route: string;
  message: Outgoing;
  /** The job whose answer it is. */
  job?: Job;
  kind?: "notice" | "reminder";
  agent?: string;
  lane?: string;
  meant?: number;
}

type Row = Omit<Delivery, "message" | "receipt" | "parts"> & { message: string; parts: string; receipt: string | null };

export function addDelivery(queue: Queue, delivery: NewDelivery, now: number): Delivery {
  const { id = newId(), channel, route, message, job, meant = null } = delivery;
  const { kind = job ? "answer" : "send", agent = job?.agent ?? null, lane = dispatchGroupOf(agent ?? "") } = delivery;
  const line = JSON.stringify([channel, message.conversation, lane, kind]);
  queue.run(
    `INSERT INTO deliveries (id, kind, meant, lane, channel, job, agent, holds, line, created, updated, route, message)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[id, kind, meant, lane, channel, job?.id ?? null, agent, job?.line ?? null, line, now, now, route],
    JSON.stringify(message),
  );
  advanceDeliveries(queue, line);
  return getDelivery(queue, id);
}

export function selectDeliveries(queue: Queue, clause: string, ...values: (string | number)[]): Delivery[] {
  return queue.all<Row>(`SELECT * FROM deliveries ${clause}`, ...values).map((row) => ({
    ...row,
    message: JSON.parse(row.message) as Outgoing,
    parts: JSON.parse(row.parts) as Receipt[],
    receipt: JSON.parse(row.receipt ?? "null") as Receipt | null,
  }));
}

export function getDelivery(queue: Queue, id: string): Delivery {
  const [delivery] = selectDeliveries(queue, "WHERE id = ?", id);
  if (!delivery) throw new Error(`delivery ${id} is no longer in the queue`);
  return delivery;
}

// A channel sends one message at a time, across all processes.
const MAY_START = `INDEXED BY deliveries_ready WHERE state = 'pending' AND held = 0 AND due = 0
  AND channel NOT IN (SELECT channel FROM deliveries WHERE owner IS NOT NULL)`;

/** The oldest delivery that may start now, in the given lanes. The empty one is for sends by no agent. */
export function nextDelivery(queue: Queue, lanes: string[], onlyNotices = false): Delivery | undefined {
  const kinds = onlyNotices ? "AND kind IN ('notice', 'reminder')" : "";
  const clause = `${MAY_START} ${kinds} AND lane IN (SELECT value FROM json_each(?)) ORDER BY seq LIMIT 1`;
  return selectDeliveries(queue, clause, JSON.stringify(lanes))[0];
}

export function nextDeliveryInOrder(queue: Queue, line: string): Delivery | undefined {
  return selectDeliveries(queue, `${MAY_START} AND line = ? ORDER BY seq LIMIT 1`, line)[0];
}

export function beingSent(queue: Queue, channel: string): Delivery | undefined {
  return selectDeliveries(queue, "WHERE owner IS NOT NULL AND channel = ?", channel)[0];
}

export function moveDelivery(queue: Queue, delivery: Delivery, move: Move<DeliveryState>, now: number): Delivery {
  moveItem(queue, "deliveries", delivery, move, now);
  advanceDeliveries(queue, delivery.line);
  if (delivery.holds) releaseNextJob(queue, delivery.holds);
  return getDelivery(queue, delivery.id);
}

export function claimDelivery(queue: Queue, delivery: Delivery, owner: string, now: number): Delivery {
  return moveDelivery(queue, delivery, { state: "sending", owner, attempts: delivery.attempts + 1 }, now);
}

export function saveReceipt(queue: Queue, delivery: Delivery, receipt: Receipt): void {
  queue.run("UPDATE deliveries SET receipt = ? WHERE seq = ?", JSON.stringify(receipt), delivery.seq);
}

export function savePart(queue: Queue, delivery: Delivery, part: Receipt): void {
  const sql = "UPDATE deliveries SET parts = json_insert(parts, '$[#]', json(?)) WHERE seq = ?";
  queue.run(sql, JSON.stringify(part), delivery.seq);
}

export function replaceRoute(queue: Queue, delivery: Delivery, route: string): void {
  queue.run("UPDATE deliveries SET route = ? WHERE seq = ?", route, delivery.seq);
}

function advanceDeliveries(queue: Queue, line: string): void {
  const head = "SELECT min(seq) FROM deliveries WHERE line = ? AND state IN ('pending', 'sending')";
  queue.run(`UPDATE deliveries SET held = 0 WHERE seq = (${head}) AND held`, line);
}
