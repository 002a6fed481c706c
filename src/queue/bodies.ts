import type { Job } from "./jobs.ts";
import type { Queue } from "./open.ts";

// A job's large parts stand apart from its row, so that a change of state never rewrites them.

export interface GateEvent {
  key: string;
  text?: string;
  ref?: string;
}

export interface SavedAnswer {
  text: string;
  /** The ref of the run's record, if it has one. */
  record: string | null;
  /** The text is a guard's reason. */
  isRejected?: boolean;
}

/** A turn's checked reply, until the hooks have had their say and it is settled. */
export interface Draft {
  turn: number;
  answer: { text: string };
}

/** What one point of a run did. */
export interface TraceEntry {
  point: string;
  turn: number;
  ms: number;
  outcome: string;
  error?: string;
}

/** As a harness reports it. */
export interface Usage {
  usd?: number;
  input_tokens?: number;
  output_tokens?: number;
}

interface Bodies {
  events: GateEvent[];
  prompt: string;
  /** The ids of the preferences in the prompt. */
  rules: string[];
  /** Over all of its turns and attempts. */
  usage: Usage;
  draft: Draft;
  /** What the harness said of the failure of its latest turn. */
  harness_error: string;
  trace: TraceEntry[];
  answer: SavedAnswer;
}

export function saveBody<Name extends keyof Bodies>(queue: Queue, job: Job, name: Name, body: Bodies[Name]): void {
  write(queue, job, name, Buffer.from(JSON.stringify(body)));
}

export function loadBody<Name extends keyof Bodies>(queue: Queue, job: Job, name: Name): Bodies[Name] | undefined {
  const content = read(queue, job, name);
  return content && (JSON.parse(content.toString()) as Bodies[Name]);
}

export function addUsage(queue: Queue, job: Job, usage: Usage): void {
  const total = loadBody(queue, job, "usage") ?? {};
  for (const key of ["usd", "input_tokens", "output_tokens"] as const) {
    if (usage[key] !== undefined) total[key] = (total[key] ?? 0) + usage[key];
  }
  saveBody(queue, job, "usage", total);
}

export function dropBody(queue: Queue, job: Job, name: keyof Bodies | "output"): void {
  queue.run("DELETE FROM bodies WHERE job = ? AND name = ?", job.seq, name);
}

/** Saves what the harness printed, byte for byte. */
export function saveOutput(queue: Queue, job: Job, output: Buffer): void {
  write(queue, job, "output", output);
}

export function loadOutput(queue: Queue, job: Job): Buffer | undefined {
  return read(queue, job, "output");
}

function write(queue: Queue, job: Job, name: string, content: Buffer): void {
  // The driver binds an empty buffer as null.
  const sql = "INSERT OR REPLACE INTO bodies (job, name, content) VALUES (?, ?, coalesce(?, x''))";
  queue.run(sql, job.seq, name, content);
}

function read(queue: Queue, job: Job, name: string): Buffer | undefined {
  const content = queue.value<Uint8Array>("SELECT content FROM bodies WHERE job = ? AND name = ?", job.seq, name);
  return content === undefined ? undefined : Buffer.from(content ?? []);
}
