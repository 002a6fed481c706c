import type { RunKind } from "../config/schema.ts";
import type { Occasion } from "../prompts/compose.ts";
import type { JobRequest } from "../queue/jobs.ts";

interface Run {
  id: string;
  kind: RunKind;
  request: JobRequest;
}

/** What a prompt is told about a run, before history and events are added. */
export function occasionOf({ kind, request }: Omit<Run, "id">): Occasion {
  const { schedule, channel, message, input, wake } = request;
  const typed = input === undefined ? undefined : { text: input };
  return { kind, window: request, schedule, channel, message: message ?? typed, wake };
}

/** What a harness or a gate is told in its environment. */
export function variablesOf({ id, kind, request }: Run): Record<string, string> {
  const variables = { BF_TRIGGER: kind, BF_JOB: id };
  return request.schedule ? { ...variables, BF_SCHEDULE: request.schedule } : variables;
}
