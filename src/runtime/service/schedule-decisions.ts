import { CONFIG_FILE } from "../../config/brain.ts";
import { declared, parseConfig, readConfigText } from "../../config/load.ts";
import { saveConfigText, validated } from "../../config/save.ts";
import type { Config } from "../../config/schema.ts";
import { setKey } from "../../config/yaml-edit.ts";
import { hasUnfinishedJob } from "../../queue/job-queries.ts";
import { saveProgress } from "../../queue/progress.ts";
import { findSchedule, lastRuns, type SavedSchedule, unfinishedJobOf } from "../../queue/schedules.ts";
import type { Reader, Tx } from "../../queue/store.ts";
import { fire, nextDue, realign } from "../../schedules/due.ts";
import { Failure } from "../../system/failure.ts";
import { requireEditable } from "../abilities/memory/edits.ts";
import { afterAction } from "../abilities/schedules/actions.ts";
import type { ScheduleArguments } from "../abilities/schedules/arguments.ts";
import { applyChange, positionAfter } from "../abilities/schedules/change.ts";
import { hasSameRule, timingOf } from "../abilities/schedules/timing.ts";
import { startRun } from "../intake/schedules.ts";
import { cancelItem } from "../jobs/decisions.ts";
import { reportAdmitted } from "../jobs/events.ts";
import { asNamed, type NamedSchedule, standing } from "../jobs/schedules.ts";
import { requireUnchanged } from "../jobs/versions.ts";
import { blockOfSchedule } from "../reports/blocks.ts";
import { commitDecision } from "./resolve.ts";
import type { Runtime } from "./runtime.ts";

// A person's decision about a schedule. `seen` is the version that they saw.

/** One that was set by talking, or one of bf.yaml. */
export type ScheduleName = { id: string } | Declared;

interface Declared {
  assistant: string;
  name: string;
}

export interface ScheduleEdit {
  /** Its task, or a reminder's text. */
  words?: string;
  /** The whole of its new rule. */
  rule?: Pick<ScheduleArguments, "at" | "days" | "date" | "every" | "cron">;
}

export function steerSchedule(runtime: Runtime, id: string, seen: string, action: "pause" | "resume" | "skip") {
  return commitDecision(runtime, (tx) => {
    const before = requireUnchanged("schedule", findSchedule(tx, id), seen);
    // The times that were paused or skipped are not made up for.
    const from = action === "resume" ? tx.now : undefined;
    const position = positionAfter(tx, { id, after: before, from });
    change(tx, id, afterAction(before, { name: before.name, action }, { position, now: tx.now }), from);
  });
}

export function editSchedule(runtime: Runtime, id: string, seen: string, { words, rule }: ScheduleEdit) {
  return commitDecision(runtime, (tx) => {
    const before = requireUnchanged("schedule", findSchedule(tx, id), seen);
    const { name, timing: old } = before;
    const wanted = rule ? timingOf({ ...rule, name, timezone: old.timezone }, undefined, tx.now) : old;
    const timing = wanted.date ? wanted : { ...wanted, skipped: old.skipped, skippedDays: old.skippedDays };
    const reworded = words && (before.text ? { text: words } : { prompt: words });
    change(tx, id, { ...before, ...reworded, timing }, hasSameRule(old, timing) ? undefined : tx.now);
  });
}

function change(tx: Tx, id: string, after: SavedSchedule, from: number | undefined): void {
  const next = nextDue(after.timing, positionAfter(tx, { id, after, from }), tx.now);
  if (!after.isPaused && !Number.isFinite(next)) throw new Failure("its time has passed; give it a later one");
  applyChange(tx, { id, after, from });
}

/** Sets its `enabled` in bf.yaml, so that the file goes on saying what runs. */
export async function enableDeclared(runtime: Runtime, which: Declared, enabled: boolean): Promise<void> {
  const { brain } = runtime;
  const path = ["assistants", which.assistant, "schedules", which.name, "enabled"];
  const schedule = findDeclared(parseConfig(readConfigText(brain.root)), which);
  if (schedule.timing.enabled === enabled) return;
  requireEditable(brain.root, CONFIG_FILE);
  // First, so that no crash leaves it enabled with the times of its pause to make up for.
  if (enabled) await commitDecision(runtime, (tx) => countAnew(tx, schedule));
  const text = readConfigText(brain.root);
  const edited = validated(() => setKey(text, path, enabled));
  if (readConfigText(brain.root) !== text) throw new Failure("bf.yaml was saved at the same moment; try again");
  saveConfigText(brain, edited);
  runtime.reloadConfig?.();
  if (!enabled) await commitDecision(runtime, (tx) => cancelWaitingRun(tx, schedule));
}

function countAnew(tx: Tx, schedule: NamedSchedule): void {
  const { key, position } = standing(tx, schedule, tx.now);
  saveProgress(tx, "schedule", key, realign(schedule.timing, { ...position, anchor: tx.now }, tx.now));
}

function cancelWaitingRun(tx: Tx, schedule: NamedSchedule): void {
  const job = unfinishedJobOf(tx, standing(tx, schedule, tx.now).key);
  if (job?.state === "queued") cancelItem(tx, { job });
}

/**
 * Makes one more run, and leaves its times as they are. `lastSeen` is the time of the last run that the person saw.
 * After a later one, that one is given in place of a new one.
 */
export async function runScheduleNow(runtime: Runtime, which: ScheduleName, lastSeen: number | null) {
  const { jobs, ...result } = await commitDecision(runtime, (tx) => {
    const schedule = "id" in which ? findSaved(tx, which.id) : findDeclared(runtime.config(), which);
    const { key, position } = standing(tx, schedule, tx.now);
    const last = lastRuns.load(tx, key);
    if (last && last.at !== lastSeen) return { jobs: [], started: false, item: last.item };
    const block = blockOfSchedule(runtime, schedule, key);
    if (block) throw new Failure(`it cannot run, since ${block.cause}`);
    if (hasUnfinishedJob(tx, key)) throw new Failure("it is running already");
    const { window } = fire(schedule.timing, position, tx.now);
    const jobs = startRun(tx, runtime, schedule, key, { window, due: tx.now });
    return { jobs, started: true, item: lastRuns.load(tx, key)?.item };
  });
  reportAdmitted(runtime, jobs);
  return result;
}

function findSaved(store: Reader, id: string): NamedSchedule {
  const saved = findSchedule(store, id);
  if (!saved) throw new Failure("that schedule has ended or was dropped meanwhile");
  return asNamed(saved);
}

function findDeclared({ assistants }: Config, { assistant, name }: Declared) {
  const { schedules } = declared(assistants, "assistant", assistant);
  return { assistant, name, timing: declared(schedules, "schedule", name) };
}
