// pi starts an empty session, and says nothing, when the file that it is given is missing or damaged.
import fs from "node:fs";
import { join } from "node:path";
import { Failure } from "../../system/failure.ts";
import { listFolder, makeFolder, readIfPresent, writeAtomic } from "../../system/files.ts";
import { newId, sha256 } from "../../system/ids.ts";
import { parseObject } from "../../system/json.ts";
import { DAY } from "../../system/time.ts";
import type { DrivenTurn } from "../driver.ts";

/** As long as the queue remembers a session. */
const KEPT_FOR = 35 * DAY;

const sessionsFolder = (stateDir: string) => join(stateDir, "pi-sessions");

/** Gives the one file of a turn's conversation, ready for pi: gone for a new session, and checked for a resumed one. */
export function prepareSessionFile({ brain, session, scratch }: DrivenTurn): string {
  const folder = sessionsFolder(brain.stateDir);
  const file = join(folder, `${sha256(session?.key ?? "")}.jsonl`);
  makeFolder(folder, 0o700);
  if (session?.resume) rewrite(file, session.resume.id, scratch());
  else fs.rmSync(file, { force: true });
  return file;
}

function rewrite(file: string, id: string, cwd: string): void {
  const lines = readIfPresent(file)?.trimEnd().split("\n") ?? [];
  const [header, ...entries] = lines.map(parseObject);
  const last = entries.at(-1);
  if (header?.id !== id || !last || entries.includes(undefined)) {
    throw new Failure("pi's session is missing or damaged");
  }
  // pi works in the folder that the header names, and without --model keeps to the session's model if it knows that.
  const timestamp = new Date().toISOString();
  const noModel = { type: "model_change", id: newId(), parentId: last.id, timestamp, provider: "bf", modelId: "none" };
  const rewritten = [JSON.stringify({ ...header, cwd }), ...lines.slice(1), JSON.stringify(noModel)];
  writeAtomic(file, `${rewritten.join("\n")}\n`, { durable: false });
}

export function prunePiSessions(stateDir: string, now: number): void {
  const folder = sessionsFolder(stateDir);
  for (const file of listFolder(folder).map((name) => join(folder, name))) {
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    if (stat?.isFile() && now - stat.mtimeMs > KEPT_FOR) fs.rmSync(file, { force: true });
  }
}
