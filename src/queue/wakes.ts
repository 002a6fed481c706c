import type { Queue } from "./open.ts";

/** The one later run that an assistant has asked for. */
export interface Wake {
  agent: string;
  asked: number;
  due: number;
  /** The job that runs it, once there is one. */
  job: string | null;
  /** Where its window starts, and why it was asked for. */
  request: { start: number; reason: string };
}

export function setWake(queue: Queue, { agent, asked, due, job, request }: Wake): void {
  const sql = "INSERT OR REPLACE INTO wakes (agent, asked, due, job, request) VALUES (?, ?, ?, ?, ?)";
  queue.run(sql, agent, asked, due, job, JSON.stringify(request));
}

export function listWakes(queue: Queue): Wake[] {
  const rows = queue.all<Omit<Wake, "request"> & { request: string }>("SELECT * FROM wakes ORDER BY due");
  return rows.map((row) => ({ ...row, request: JSON.parse(row.request) as Wake["request"] }));
}

export function dropWakeOf(queue: Queue, job: string): void {
  queue.run("DELETE FROM wakes WHERE job = ?", job);
}
