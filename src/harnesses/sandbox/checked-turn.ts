import fs from "node:fs";
import { join } from "node:path";
import type { Agent } from "../../config/agent.ts";
import type { Brain } from "../../config/brain.ts";
import { describe, Failure } from "../../system/failure.ts";
import { listFolder, readIfPresent, writeAtomic } from "../../system/files.ts";
import { newId } from "../../system/ids.ts";
import { parseObject } from "../../system/json.ts";
import { noteInLog } from "../../system/log.ts";
import { oneLine } from "../../system/text.ts";
import type { Turn } from "../harness.ts";
import type { Machine } from "../launcher.ts";
import { openingsOf } from "./openings.ts";
import { type Survey, setAsidePlanted, survey } from "./set-aside.ts";

type Owner = Pick<Machine, "brain" | "processes" | "onSetAside" | "onUnchecked">;

/** Holds a file named `OWNER+ID` for each turn under way, by which a later process checks it if we are killed. */
const surveysIn = ({ stateDir }: Brain) => join(stateDir, "sandbox");

interface Saved {
  agent: string;
  before: Survey;
}

/** Starts a sandboxed turn, and when it ends sets aside what it has planted. Throws only before it starts. */
export function checkedTurn<Answer>(machine: Owner, agent: Agent, start: () => Turn<Answer>): Turn<Answer> {
  const { brain, processes } = machine;
  const saved: Saved = { agent: agent.name, before: survey(openingsOf(brain, agent).write) };
  const file = join(surveysIn(brain), `${processes.self}+${newId()}`);
  writeAtomic(file, JSON.stringify(saved));
  const turn = start();
  const result = turn.result.then((outcome) => {
    try {
      check(machine, saved);
      fs.rmSync(file);
    } catch (error) {
      reportUnchecked(machine, agent.name, error);
    }
    return outcome;
  });
  return { ...turn, result };
}

/** Checks the turns whose owners are gone. */
export function checkLeftTurns(machine: Owner): void {
  for (const { owner, file } of openTurns(machine.brain)) {
    if (machine.processes.isAlive(owner)) continue;
    let saved: Saved | undefined;
    try {
      saved = readSaved(file);
      if (saved) check(machine, saved);
    } catch (error) {
      reportUnchecked(machine, saved?.agent, error);
    }
    fs.rmSync(file, { force: true });
  }
}

/** Checks every turn that has not ended, since several may work in one folder. */
export function checkOpenTurns(machine: Owner): void {
  for (const { file } of openTurns(machine.brain)) {
    const saved = readSaved(file);
    if (saved) check(machine, saved);
  }
}

function openTurns(brain: Brain): { owner: string; file: string }[] {
  const names = listFolder(surveysIn(brain)).filter((name) => name.includes("+"));
  return names.map((name) => ({ owner: name.slice(0, name.indexOf("+")), file: join(surveysIn(brain), name) }));
}

/** Gives nothing once another process has checked that turn. */
function readSaved(file: string): Saved | undefined {
  const text = readIfPresent(file);
  if (text === undefined) return undefined;
  const saved = parseObject(text) as Saved | undefined;
  if (!saved) throw new Failure("the record of a sandboxed turn is damaged; restart bf watch");
  return saved;
}

function reportUnchecked({ brain, onUnchecked }: Owner, agent: string | undefined, error: unknown): void {
  onUnchecked?.(agent);
  if (agent) noteInLog(brain.root, agent, `the check after a sandboxed turn did not finish: ${describe(error)}`);
}

/** A process mounts these as it starts, so it serves another turn only while they are the same. */
export function protectedPaths(brain: Brain, agent: Agent): Survey["paths"] | undefined {
  try {
    return agent.sandbox ? survey(openingsOf(brain, agent).write).paths : undefined;
  } catch {
    // The turn meets the same error, and reports it.
    return undefined;
  }
}

function check({ brain, onSetAside }: Owner, { agent, before }: Saved): void {
  const changes = setAsidePlanted(before).map(oneLine);
  for (const change of changes)
    noteInLog(brain.root, agent, `it could have been run outside the sandbox, so ${change}`);
  if (changes.length > 0) onSetAside?.(agent);
}
