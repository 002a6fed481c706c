// pi starts an empty session, and says nothing, when the file that it is given is missing or damaged.
import fs from "node:fs";
import { join } from "node:path";
import { Failure } from "../../system/failure.ts";
import { listFolder, makeFolder, readIfPresent, writeAtomic } from "../../system/files.ts";
import { newId, sha256 } from "../../system/ids.ts";
import { parseObject } from "../../system/json.ts";
import { DAY } from "../../system/time.ts";
import type { DrivenTurn } from "../driver.ts";

const sessionsFolder = (stateDir: string) => join(stateDir, "pi-sessions");
const fileNameOf = (key: string) => `${sha256(key)}.jsonl`;

/** Gives the one file of a turn's conversation, ready for pi: gone for a new session, and checked for a resumed one. */
export function prepareSessionFile({ brain, session, scratch }: DrivenTurn): string {
  const folder = sessionsFolder(brain.stateDir);
  const file = join(folder, fileNameOf(session?.key ?? ""));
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

/** Deletes the files of the sessions that `storedKeys` lacks. A new file stays, since its first turn may be under way. */
export function prunePiSessions(stateDir: string, now: number, storedKeys: () => string[]): void {
  const folder = sessionsFolder(stateDir);
  const old = listFolder(folder).filter((name) => {
    const stat = fs.statSync(join(folder, name), { throwIfNoEntry: false });
    return stat?.isFile() && now - stat.mtimeMs > DAY;
  });
  const kept = new Set(old.length > 0 ? storedKeys().map(fileNameOf) : []);
  for (const name of old) if (!kept.has(name)) fs.rmSync(join(folder, name), { force: true });
}
