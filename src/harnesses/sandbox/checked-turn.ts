import fs from "node:fs";
import { join } from "node:path";
import type { Agent } from "../../config/agent.ts";
import type { Brain } from "../../config/brain.ts";
import { describe } from "../../system/failure.ts";
import { listFolder, readIfPresent, writeAtomic } from "../../system/files.ts";
import { newId } from "../../system/ids.ts";
import { parseObject } from "../../system/json.ts";
import { noteInLog } from "../../system/log.ts";
import { oneLine } from "../../system/text.ts";
import type { Turn } from "../harness.ts";
import type { Machine } from "../launcher.ts";
import { openingsOf } from "./openings.ts";
import { type Survey, setAsidePlanted, survey } from "./set-aside.ts";

type Owner = Pick<Machine, "brain" | "processes" | "onSetAside">;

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
  writeAtomic(file, JSON.stringify(saved), { durable: false });
  const turn = start();
  const result = turn.result.then((outcome) => {
    try {
      check(machine, saved);
      fs.rmSync(file);
    } catch (error) {
      noteInLog(brain.root, agent.name, `the check after a sandboxed turn did not finish: ${describe(error)}`);
    }
    return outcome;
  });
  return { ...turn, result };
}

/** Checks the turns whose owners are gone. */
export function checkLeftTurns(machine: Owner): void {
  const folder = surveysIn(machine.brain);
  for (const name of listFolder(folder)) {
    const [owner = "", id] = name.split("+");
    if (id === undefined || machine.processes.isAlive(owner)) continue;
    checkSaved(machine, join(folder, name));
    fs.rmSync(join(folder, name), { force: true });
  }
}

/** Checks every turn that has not ended, since several may work in one folder. */
export function checkOpenTurns(machine: Owner): void {
  const folder = surveysIn(machine.brain);
  for (const name of listFolder(folder)) checkSaved(machine, join(folder, name));
}

function checkSaved(machine: Owner, file: string): void {
  const saved = parseObject(readIfPresent(file) ?? "") as Saved | undefined;
  if (saved) check(machine, saved);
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
