import { CHAT } from "../../config/agent.ts";
import { programStatus } from "../../programs/lifecycle.ts";
import { countJobs } from "../../queue/concerns.ts";
import { formatTime } from "../../system/time.ts";
import { findPeriodic, loadPeriodicProgress, nextPeriodicRun } from "../background/periodic.ts";
import { spentBudget } from "../jobs/budgets.ts";
import type { Needs } from "../jobs/context.ts";
import { EVERYTHING, selected } from "../jobs/selection.ts";
import { type Concern, type ConcernKind, disabledAssistants } from "./concerns.ts";

// A trouble is a concern that no answer, retry or cancel of one item settles, such as a dead channel.

type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "retries" | "steering">;

/** Questions and what is stuck are listed one by one, where `bf status` sums them up. */
export type TroubleKind = Exclude<ConcernKind, "question" | "stuck"> | "budget" | "paused" | "left-out";

export interface Trouble extends Omit<Concern, "kind"> {
  kind: TroubleKind;
  /** When it last failed. An action on it names this, and so counts once. */
  failed?: string;
  /** When it is next tried, or starts over, by itself. */
  next?: string;
  isTrying?: boolean;
}

/** Those that are first keep the assistant from hearing or answering people. */
const URGENCY: Record<TroubleKind, number> = {
  config: 0,
  disk: 0,
  loss: 0,
  full: 0,
  pass: 0,
  paused: 0,
  "left-out": 1,
  budget: 1,
  prompt: 1,
  engine: 1,
  stream: 1,
  read: 1,
  unheard: 1,
  waiting: 2,
  unsent: 2,
  stranded: 3,
  channel: 3,
  webhook: 3,
  sensor: 3,
  routine: 3,
  program: 3,
  schedule: 3,
  "lost-records": 4,
  records: 4,
  clock: 4,
  rules: 4,
  dream: 4,
  console: 4,
};

export function isUrgent({ kind }: Trouble): boolean {
  return URGENCY[kind] <= URGENCY.waiting;
}

/** Most urgent first. Of two with one line, such as a missing prompt and the job that waits for it, the first stays. */
export function troublesAmong(runtime: Dependencies, concerns: Concern[]): Trouble[] {
  const others = concerns.flatMap(({ kind, ...rest }) =>
    kind === "question" || kind === "stuck" ? [] : { kind, ...rest },
  );
  const all = [...ownTroubles(runtime, concerns), ...others].sort((a, b) => URGENCY[a.kind] - URGENCY[b.kind]);
  const distinct = all.filter(({ line }, index) => all.findIndex((other) => other.line === line) === index);
  return distinct.map((trouble) => ({ ...trouble, ...timesOf(runtime, trouble) }));
}

/** Those that `bf status` does not list. */
function ownTroubles(runtime: Dependencies, concerns: Concern[]): Trouble[] {
  try {
    return [...workLeftAlone(runtime), ...spentBudgets(runtime, concerns)];
  } catch {
    // A queue that cannot be read is a concern already.
    return [];
  }
}

function* workLeftAlone({ store, config, steering }: Dependencies): Generator<Trouble> {
  if (steering?.isPaused()) yield { kind: "paused", name: "watch", line: "bf watch is paused" };
  const disabled = disabledAssistants(config());
  for (const { agent: name, state } of countJobs(store)) {
    const waits = state === "queued" && steering?.leavesOut(name) && !disabled.includes(name);
    if (waits) yield { kind: "left-out", name, line: `bf watch was started without ${name}` };
  }
}

/** Those that would hold up the next message, and the share kept for messages if other work waits for it. */
function spentBudgets(runtime: Dependencies, concerns: Concern[]): Trouble[] {
  const waiting = concerns.filter(({ kind }) => kind === "waiting");
  const agents = [CHAT, ...selected(runtime.config(), EVERYTHING, "assistants")];
  const forMessages = agents.map((agent) => spentBudget(runtime, agent, true));
  const forOthers = waiting.map(({ name = "", line }) => {
    const spent = spentBudget(runtime, name, false);
    return spent?.message === line ? spent : undefined;
  });
  return [...forMessages, ...forOthers].flatMap((spent) =>
    spent ? { kind: "budget", line: spent.message, cause: spent.fault?.cause, next: formatTime(spent.until) } : [],
  );
}

function timesOf(runtime: Dependencies, { kind, name = "" }: Trouble): Pick<Trouble, "failed" | "next" | "isTrying"> {
  if (kind === "program") {
    const { started, state } = programStatus(runtime.brain, name);
    return { failed: timeIfAny(started), isTrying: state === "running" };
  }
  const periodic = ["sensor", "routine", "lost-records"].includes(kind) && findPeriodic(runtime.config(), name);
  if (!periodic) return {};
  const isTrying = runtime.retries?.isRunning(name);
  if (kind === "lost-records") return { isTrying };
  const progress = loadPeriodicProgress(runtime, periodic);
  const next = nextPeriodicRun(periodic, progress, runtime.clock.now());
  return { failed: timeIfAny(progress.ran), next: timeIfAny(next), isTrying };
}

function timeIfAny(time: number | undefined): string | undefined {
  return time !== undefined && Number.isFinite(time) ? formatTime(time) : undefined;
}
