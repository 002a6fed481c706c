import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { followZone } from "../config/brain-zone.ts";
import { WrongMachine } from "../config/machine.ts";
import type { Watch } from "../runtime/service/watch.ts";
import { bfScript, nodePath } from "../system/installation.ts";
import { awaitUpgrade } from "../system/upgrade.ts";
import { printError } from "./output.ts";
import { STOP_SIGNALS } from "./signals.ts";

/** Asks whoever set BF_SUPERVISOR, a `service` or a `parent` watch, to start us again. */
export const EXIT_TO_RESTART = 75;

/**
 * Calls `run`, which runs `watch` and must hand the terminal back before it resolves.
 * After an upgrade of the package, the watch finishes its work and the same command starts as the new release.
 */
export async function restartingOnUpgrade(watch: Watch, run = () => watch.run()): Promise<void> {
  const ended = new AbortController();
  void awaitUpgrade(ended.signal).then((upgraded) => upgraded && watch.retire());
  try {
    await run();
  } catch (error) {
    // A service manager would repeat a failure for ever, and this one cannot pass.
    if (error instanceof WrongMachine && process.env.BF_SUPERVISOR === "service") printError(error.message);
    else throw error;
  } finally {
    ended.abort();
  }
  if (watch.retired) await restart(watch);
}

async function restart(watch: Watch): Promise<void> {
  // The new release would otherwise take the brain's zone, which is in TZ, for the machine's.
  followZone(undefined);
  const args = [...process.execArgv, bfScript, ...process.argv.slice(2)];
  if ("execve" in process && typeof process.execve === "function") {
    await new Promise((flushed) => process.stdout.write("", flushed));
    if (watch.retired) process.execve(nodePath(), [nodePath(), ...args], process.env);
  } else if (process.env.BF_SUPERVISOR) {
    process.exitCode = EXIT_TO_RESTART;
  } else {
    closeQueue(watch);
    process.exitCode = await supervise(args);
  }
}

/** The new release cannot migrate a queue that we hold open. */
function closeQueue({ runtime }: Watch): void {
  try {
    runtime.store.close();
  } catch {
    // It could not be opened, so we do not hold it.
  }
}

/** Stays as the parent of every later release, so that their chain never grows. Gives the last one's exit code. */
async function supervise(args: string[]): Promise<number> {
  let child: ChildProcess;
  let isStopping = false;
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      isStopping = true;
      child.kill(name);
    });
  }
  for (;;) {
    child = spawn(nodePath(), args, { stdio: "inherit", env: { ...process.env, BF_SUPERVISOR: "parent" } });
    const [code, signal] = (await once(child, "exit")) as [number, null] | [null, NodeJS.Signals];
    if (code !== EXIT_TO_RESTART) return signal === null ? code : 128 + constants.signals[signal];
    if (isStopping) return 0;
  }
}
