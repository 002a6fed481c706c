import fs from "node:fs";
import { programOf } from "../../config/agent.ts";
import type { Config } from "../../config/schema.ts";
import { damageIn } from "../../preferences/damage.ts";
import { vaultAt } from "../../preferences/vault.ts";
import { programStatus } from "../../programs/lifecycle.ts";
import { findTemplate, unreadablePrompt } from "../../prompts/template.ts";
import {
  countJobs,
  hasWrittenRecord,
  stuckDeliveries,
  stuckJobs,
  waitingReasons,
  waitingSends,
} from "../../queue/concerns.ts";
import { lineForChat, queueFault } from "../../queue/faults.ts";
import { countUnfinished, MAX_UNFINISHED } from "../../queue/items.ts";
import { describeLoss } from "../../queue/loss.ts";
import { checkQueue } from "../../queue/open.ts";
import { openQuestions } from "../../queue/questions.ts";
import { sourceFolder } from "../../records/store.ts";
import { describe, type Fault, lineOf, partsOf } from "../../system/failure.ts";
import { freeBytes } from "../../system/files.ts";
import { MIB } from "../../system/text.ts";
import { zoneWarning } from "../../system/zone.ts";
import { stoppedSchedules } from "../abilities/schedules/listing.ts";
import { explainLoss } from "../background/lost-records.ts";
import { loadPeriodicProgress, selectedPeriodics } from "../background/periodic.ts";
import { pausedPrograms, programFailure } from "../background/program-schedules.ts";
import { abandoned } from "../jobs/abandoned.ts";
import type { Needs } from "../jobs/context.ts";
import type { Problem, ProblemKind } from "../jobs/problems.ts";
import { pausedSchedules } from "../jobs/schedules.ts";
import { EVERYTHING } from "../jobs/selection.ts";
import { explainDelivery, explainJob, explainQuestion } from "./item-lines.ts";
import { reasonsUnheard } from "./unheard.ts";
import { loadWatchStatus } from "./watch-status.ts";

// All that needs a person. `bf status` prints it, and the console's Inbox offers a way to mend each.

export type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "processes">;

export type ConcernKind =
  | Exclude<ProblemKind, "delivery" | "periodic">
  | "question"
  | "stuck"
  | "unsent"
  | "stranded"
  | "full"
  | "loss"
  | "disk"
  | "channel"
  | "unheard"
  | "prompt"
  | "sensor"
  | "routine"
  | "lost-records"
  | "records"
  | "schedule"
  | "clock"
  | "rules";

export interface Concern {
  kind: ConcernKind;
  /** The assistant, channel, sensor, routine, program or schedule that it is about. */
  name?: string;
  /** As `bf status` says it. */
  line: string;
  /** What is wrong, for a reader who is shown its name and offered a remedy in another way. */
  cause?: string;
}

export interface ConcernOptions {
  /** Offers chat commands in place of the remedies that take a terminal. */
  isForChat?: boolean;
  /** Finds damage anywhere in the queue, which takes too long for a running watch. */
  readsWholeQueue?: boolean;
}

/** Two may have the same line. It changes nothing, and works when bf.yaml or the queue does not. */
export function findConcerns(runtime: Dependencies, { isForChat = false, readsWholeQueue }: ConcernOptions = {}) {
  const { brain } = runtime;
  const failures = ofKind("config", [brain.question]);
  function inspect<T>(look: () => T, kind: ConcernKind = "pass"): T | undefined {
    try {
      return look();
    } catch (error) {
      return void failures.push({ kind, line: describe(error) });
    }
  }
  if (readsWholeQueue) inspect(() => checkQueue(runtime.store));
  const config = inspect(runtime.config, "config");
  const watch = loadWatchStatus(runtime);
  const found = [
    inspect(() => [...queueConcerns(runtime, config, isForChat)]),
    config && inspect(() => clockConcerns(runtime, isForChat)),
    config && inspect(() => ofKind("unheard", [...reasonsUnheard(runtime, config, watch)])),
    config && [...missingPrompts(runtime, config), ...failingPeriodics(runtime, config)],
    config && failedPrograms(runtime, config),
    inspect(() => ofKind("rules", damageIn(vaultAt(brain.root)))),
    watch?.problems.flatMap((problem) => concernOfWatch(problem, isForChat)),
    ofKind("disk", [freeBytes(brain.stateDir) < 16 * MIB && "the disk is almost full; free some space"]),
  ];
  return { concerns: [...failures, ...found.flatMap((some) => some ?? [])], config, watch };
}

/** The work of a disabled assistant can wait. */
export function disabledAssistants(config: Config | undefined): string[] {
  return [...(config?.assistants ?? [])].filter(([, { enabled }]) => !enabled).map(([name]) => name);
}

function ofKind(kind: ConcernKind, lines: (string | false | undefined)[]): Concern[] {
  return lines.flatMap((line) => (line ? { kind, line } : []));
}

function worded(fault: Fault, isForChat: boolean): string {
  return isForChat ? lineForChat(fault) : lineOf(fault);
}

function concernOfWatch({ kind, subject, message, parts, channel }: Problem, isForChat: boolean): Concern[] {
  // The queue and the commands' own progress say more about these.
  if (kind === "delivery" || kind === "periodic") return [];
  const line = parts ? worded(parts, isForChat) : message;
  if (!channel) return [{ kind, name: subject, line }];
  const isDown = kind === "read" || (kind === "stream" && subject === channel.name);
  return [{ kind: isDown ? kind : "channel", name: channel.name, line, cause: channel.detail }];
}

function* queueConcerns(runtime: Dependencies, config: Config | undefined, isForChat: boolean): Generator<Concern> {
  const { store } = runtime;
  const disabled = disabledAssistants(config);
  const matters = ({ agent }: { agent: string | null }) => !disabled.includes(agent ?? "");
  yield* ofKind("loss", [describeLoss(store)]);
  for (const question of openQuestions(store)) yield { kind: "question", line: explainQuestion(question, isForChat) };
  for (const job of stuckJobs(store).filter(matters)) yield { kind: "stuck", line: explainJob(store, job, isForChat) };
  for (const delivery of stuckDeliveries(store).filter(matters)) {
    yield { kind: "stuck", line: explainDelivery(delivery, isForChat) };
  }
  for (const [agent, line] of waitingReasons(store))
    if (matters({ agent })) yield { kind: "waiting", name: agent, line };
  for (const { channel: name, error } of waitingSends(store)) {
    yield { kind: "unsent", name, line: `channel ${name}: messages wait to be sent: ${error}`, cause: error };
  }
  if (config) yield* [...strandedJobs(runtime, config, isForChat), ...deletedRecords(runtime, config)];
  if (Object.values(abandoned(runtime)).flat().length > 0) {
    yield { kind: "pass", line: "bf was killed in the middle of some work; run bf watch or bf update to pick that up" };
  }
  if (countUnfinished(store) >= MAX_UNFINISHED) {
    yield { kind: "full", line: worded(partsOf(queueFault("full", "the queue is full")), isForChat) };
  }
}

function strandedJobs({ store }: Needs<"store">, { assistants }: Config, isForChat: boolean): Concern[] {
  return countJobs(store)
    .filter(({ agent, state }) => state === "queued" && !programOf(agent) && !assistants.has(agent))
    .map(({ agent: name }) => {
      const fault = partsOf(
        queueFault("assistant-gone", `jobs wait for assistant ${name}, which bf.yaml no longer has`),
      );
      return { kind: "stranded", name, line: worded(fault, isForChat) };
    });
}

/** Git ignores records, so `git clean -x` takes them. This stands until the assistant's next one. */
function deletedRecords({ store, brain }: Needs<"brain" | "store">, { assistants }: Config): Concern[] {
  const isDeleted = (name: string) => !fs.existsSync(sourceFolder(brain.root, name)) && hasWrittenRecord(store, name);
  return [...assistants.keys()].filter(isDeleted).map((name) => ({
    kind: "records",
    name,
    line: `the records of assistant ${name} are gone from memories/; bf restore puts back those of a backup`,
  }));
}

function missingPrompts({ brain }: Needs<"brain">, config: Config): Concern[] {
  return [...config.assistants]
    .filter(([, assistant]) => assistant.enabled && findTemplate(brain.root, assistant) === undefined)
    .map(([name, { prompt }]) => ({ kind: "prompt", name, line: lineOf(unreadablePrompt({ name, prompt })) }));
}

function* failingPeriodics(runtime: Needs<"brain">, config: Config): Generator<Concern> {
  for (const periodic of selectedPeriodics(config, EVERYTHING)) {
    const { kind, name } = periodic;
    const progress = loadPeriodicProgress(runtime, periodic);
    const loss = explainLoss(runtime, periodic, progress);
    if (progress.error) yield { kind, name, line: `${kind} ${name}: ${progress.error}`, cause: progress.error };
    if (loss) yield { kind: "lost-records", name, line: `${kind} ${name}: ${loss}` };
  }
}

function clockConcerns(runtime: Needs<"config" | "store" | "clock">, isForChat: boolean): Concern[] {
  return [
    ...ofKind("clock", [zoneWarning(runtime.clock.now()), ...pausedSchedules(runtime)]),
    ...stoppedSchedules(runtime, isForChat).map((stopped) => ({ kind: "schedule" as const, ...stopped })),
    ...ofKind("clock", pausedPrograms(runtime)),
  ];
}

function failedPrograms({ brain }: Needs<"brain">, { programs }: Config): Concern[] {
  return [...programs.keys()]
    .filter((name) => programStatus(brain, name).state === "failed")
    .map((name) => ({ kind: "program", name, line: programFailure(name), cause: "it ended with an error" }));
}
