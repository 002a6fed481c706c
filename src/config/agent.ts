import type { Assistant, RunKind } from "./schema.ts";

/** All that one run needs to know about who answers. A job keeps a copy of it. */
export type Agent = Omit<Assistant, "enabled" | "inputs" | "schedules"> & { name: string };

export function agentOf(name: string, assistant: Assistant): Agent {
  const { enabled: _enabled, inputs: _inputs, schedules: _schedules, ...settings } = assistant;
  return { name, ...settings };
}

export function isIdempotent({ idempotent }: Agent, kind: RunKind): boolean {
  return Array.isArray(idempotent) ? idempotent.includes(kind) : idempotent;
}
