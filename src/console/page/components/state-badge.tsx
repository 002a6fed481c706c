import type { DeliveryState, JobState } from "../../../queue/states.ts";
import { Badge, type Tone } from "./badge.tsx";

export type RunState = JobState | "asking";

const OF_RUN: Record<RunState, [words: string, tone: Tone]> = {
  queued: ["Waiting", "plain"],
  running: ["Working", "busy"],
  asking: ["Asks you", "doubt"],
  done: ["Done", "good"],
  failed: ["Failed", "bad"],
  uncertain: ["Uncertain", "doubt"],
  cancelled: ["Cancelled", "plain"],
};

const OF_SEND: Record<DeliveryState, [words: string, tone: Tone]> = {
  pending: ["Not sent yet", "plain"],
  sending: ["Sending", "busy"],
  delivered: ["Delivered", "good"],
  failed: ["Not delivered", "bad"],
  uncertain: ["May not have arrived", "doubt"],
  cancelled: ["Sending was cancelled", "plain"],
};

export function RunBadge({ state }: { state: RunState }) {
  const [words, tone] = OF_RUN[state];
  return <Badge tone={tone}>{words}</Badge>;
}

export function SendBadge({ state }: { state: DeliveryState }) {
  const [words, tone] = OF_SEND[state];
  return <Badge tone={tone}>{words}</Badge>;
}
