import { HOST_BASH } from "../config/own-tools.ts";
import { Failure } from "../system/failure.ts";
import { plural } from "../system/text.ts";
import type { DrivenTurn } from "./driver.ts";
import { passGate } from "./gate.ts";
import type { Verdict } from "./harness.ts";
import { type Machine, runOnHost } from "./launcher.ts";
import { checkOpenTurns } from "./sandbox/checked-turn.ts";

const MOST_SHOWN = 30_000;

/**
 * Runs one command outside the sandbox. The owner is asked here, and not in the harness's hook, so that whoever
 * reaches the bridge in another way is asked about too.
 */
export async function hostBash(machine: Machine, turn: DrivenTurn, given: string, gone: AbortSignal) {
  const call = { name: HOST_BASH, args: { command: given } };
  const ofHooks = (await turn.toolHooks?.before(call)) ?? {};
  const verdict: Verdict = ofHooks.denial === undefined ? ofHooks : { ...ofHooks, by: "hook" };
  const { denial, args = call.args } = await passGate(turn, { call, verdict, gone });
  if (denial !== undefined) throw new Failure(denial);
  if (typeof args.command !== "string") throw new Failure("A hook left this call without its command.");

  // The owner allowed `git push`, and not a hook that the turn has just written.
  checkOpenTurns(machine);
  const exit = await runOnHost(machine, turn, { argv: bashArgv(args.command) }, gone);
  const output = endOf(exit.stdout.toString());
  const note = await turn.toolHooks?.after({ name: HOST_BASH, args, output });
  return { output, error: exit.error && `the command ${exit.parts?.cause ?? exit.error}`, note };
}

/** Its errors go where its output does, in their order. */
export function bashArgv(command: string): string[] {
  return ["/bin/bash", "-c", `exec 2>&1\n${command}`];
}

/** What the model is shown of a command's output. A provider refuses a request that holds half an emoji. */
export function endOf(output: string): string {
  const cut = output.length - MOST_SHOWN;
  if (cut <= 0) return output;
  return `[the first ${plural(cut, "character")} are left out]\n${output.slice(cut).replace(/^\p{Surrogate}/u, "")}`;
}
