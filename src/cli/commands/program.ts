import { join } from "node:path";
import { findBrainRoot } from "../../config/brain.ts";
import { claimBrain, openBrain } from "../../config/state-folder.ts";
import { listPrograms, requireProgram } from "../../programs/folder.ts";
import { logOf, programStatus, startProgram, stopProgram } from "../../programs/lifecycle.ts";
import { readIfPresent } from "../../system/files.ts";
import { logPath } from "../../system/log.ts";
import { formatTime } from "../../system/time.ts";
import { type GlobalOptions, localTime, print, printError, table } from "../output.ts";

const brainOf = (options: GlobalOptions, open = openBrain) => open(findBrainRoot(options.brain));
const timeOrNull = (time?: number) => (time === undefined ? null : formatTime(time));

export function list(options: GlobalOptions) {
  const brain = brainOf(options);
  const programs = listPrograms(brain.root).map((name) => {
    const { state, pid = null, started, ended } = programStatus(brain, name);
    return { name, state, running: state === "running", pid, started: timeOrNull(started), ended: timeOrNull(ended) };
  });
  const rows = programs.map(({ name, state, pid, started }) => [
    name,
    state,
    started ? localTime(started) : "",
    pid ? `pid ${pid}` : "",
  ]);
  print(
    options,
    { programs },
    () => table(rows) || "There is no program. Each is a folder under programs/, with a main.ts.",
  );
}

export async function run(target: string, args: string[], options: GlobalOptions & { detached?: boolean }) {
  const { runProgram } = await import("../../sdk/running.ts");
  await runProgram(brainOf(options, claimBrain), target, { args, isDetached: options.detached ?? false, printError });
}

export async function host(name: string, options: GlobalOptions) {
  (await import("../../sdk/hosting.ts")).hostProgram(brainOf(options), name);
}

export async function start(name: string, options: GlobalOptions) {
  const brain = brainOf(options, claimBrain);
  const { started, status } = await startProgram(brain, requireProgram(brain.root, name));
  const log = logPath(logOf(name));
  const result = { name, started, state: status.state, pid: status.pid ?? null, log };
  print(options, result, () => `${name} ${started ? "has started" : "is already running"}. Its output goes to ${log}.`);
}

export async function stop(name: string, options: GlobalOptions) {
  const brain = brainOf(options);
  // One whose folder was deleted may still be running.
  if (!/^[\w-]+$/.test(name) || programStatus(brain, name).state !== "running") requireProgram(brain.root, name);
  const stopped = await stopProgram(brain, name);
  print(options, { name, stopped }, () => `${name} ${stopped ? "has stopped" : "was not running"}.`);
}

export function logs(name: string, options: GlobalOptions & { lines: number }) {
  const root = findBrainRoot(options.brain);
  const log = logPath(logOf(requireProgram(root, name)));
  const text = (readIfPresent(join(root, log)) ?? "").trimEnd().split("\n").slice(-options.lines).join("\n");
  print(options, { name, log, text }, () => text || `${name} has printed nothing.`);
}

export async function trace(id: string, options: GlobalOptions) {
  const [{ openQueue }, { traceOf }] = await Promise.all([
    import("../../queue/open.ts"),
    import("../../queue/listing.ts"),
  ]);
  const result = traceOf(openQueue(brainOf(options).stateDir), id);
  const rows = result.trace.map(({ turn, point, ms, outcome, error }) => [
    `${turn}`,
    point,
    `${ms} ms`,
    error ?? outcome,
  ]);
  print(options, result, () =>
    rows.length > 0 ? table([["TURN", "POINT", "TOOK", "DID"], ...rows]) : "No attempt has ended yet.",
  );
}
