import fs from "node:fs";
import { pause } from "../../system/clock.ts";
import { flush, unlessMissing } from "../../system/files.ts";
import { isObject } from "../../system/json.ts";
import { exists, type Vault } from "../vault.ts";
import { type Append, foldersOf, isStaged, LOG_LOCK, type Move, type Remove } from "./change.ts";
import { statOf } from "./obstacles.ts";

/** A write has become the move of a staged file, and an append knows the size that its file had. */
export type Step = Move | Remove | (Append & { at: number });

export function isStep(step: unknown): step is Step {
  if (!isObject(step)) return false;
  const shape = Object.entries(step).map(([key, value]) => `${key}:${typeof value}`);
  return ["move:string,to:string", "remove:string", "append:string,text:string,at:number"].includes(shape.join());
}

/** Since the kill, another program may have reused a moved note's name. That note must not replace the moved one. */
export function isMoved(vault: Vault, step: Move): boolean {
  return !exists(vault, step.move) || (!isStaged(step) && exists(vault, step.to));
}

/** Each step can be taken twice. `staleAfter` is how long another program's lock on the log is waited for. */
export function takeSteps(vault: Vault, steps: Step[], staleAfter: number): void {
  const at = (path: string) => `${vault.folder}/${path}`;
  const appends = steps.filter((step) => "append" in step);
  const moves = steps.filter((step) => "move" in step);
  for (const step of steps) if ("remove" in step) removeFile(at(step.remove));
  for (const folder of foldersOf([...moves, ...appends])) fs.mkdirSync(at(folder), { recursive: true });
  for (const { move, to } of moves) unlessMissing(() => fs.renameSync(at(move), at(to)));
  if (appends.length > 0) {
    lockLog(at(LOG_LOCK), staleAfter);
    for (const step of appends) appendOnce(at(step.append), step);
    fs.rmSync(at(LOG_LOCK), { recursive: true, force: true });
  }
}

/** A folder there is one that a later step has made. */
function removeFile(path: string): void {
  if (statOf(path)?.isDirectory() === false) fs.unlinkSync(path);
}

function appendOnce(file: string, { text, at }: { text: string; at: number }): void {
  const whole = Buffer.from(text);
  const since = sizeOf(file) > at ? fs.readFileSync(file).subarray(at) : Buffer.alloc(0);
  const isTorn = whole.subarray(0, since.length).equals(since);
  if (!since.includes(whole)) fs.appendFileSync(file, isTorn ? whole.subarray(since.length) : whole);
  flush(file);
}

/** Open Second Brain replaces a log whole, under a lock that is a folder. An append meanwhile would be lost. */
function lockLog(lock: string, staleAfter: number): void {
  const giveUp = performance.now() + staleAfter;
  const isStale = () => Math.abs(Date.now() - (statOf(lock)?.mtimeMs ?? Date.now())) >= staleAfter;
  while (!fs.mkdirSync(lock, { recursive: true })) {
    if (isStale() || performance.now() >= giveUp) fs.rmSync(lock, { recursive: true, force: true });
    else pause(20);
  }
}

export function sizeOf(file: string): number {
  return unlessMissing(() => fs.statSync(file))?.size ?? 0;
}
