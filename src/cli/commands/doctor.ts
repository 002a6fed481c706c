import type { Agent } from "../../config/agent.ts";
import { findBrainRoot, howToReachBrain, nearestBrain } from "../../config/brain.ts";
import { plural } from "../../system/text.ts";
import { checkBrain } from "../doctor/brain-checks.ts";
import { type Check, failed, type Named, warning } from "../doctor/check.ts";
import { checkHarness, type HarnessUse } from "../doctor/harness-checks.ts";
import { HARNESSES, installedHarnesses } from "../harness-list.ts";
import { fail, type GlobalOptions, isForPeople, print, say } from "../output.ts";
import { stopOnSignals } from "../signals.ts";

const NOT_TRIED = "not tried, since bf cannot point an unknown agent at its scripted model";

export async function doctor(options: GlobalOptions) {
  const isInBrain = options.brain || process.env.BF_BRAIN || nearestBrain(process.cwd());
  const root = isInBrain ? findBrainRoot(options.brain) : undefined;
  const stopping = stopOnSignals();
  const checks: Check[] = [];
  for await (const [section, [name, result]] of allChecks(root, stopping)) {
    if (stopping.aborted) return;
    // A harness takes some seconds, so each line shows as soon as it is known.
    if (isForPeople(options)) say(lineOf({ section, name, ...result }, checks.at(-1)));
    checks.push({ section, name, ...result });
  }
  const failures = checks.filter(({ status }) => status === "failed").length;
  const summary = failures > 0 ? `${plural(failures, "check")} failed.` : "Nothing failed.";
  const scope = root ? "" : `\nNo brain was checked, since there is none here. To check one, ${howToReachBrain()}.`;
  print(options, { ok: failures === 0, brain: root ?? null, checks }, () => `\n${summary}${scope}`);
  if (failures > 0) fail();
}

async function* allChecks(root: string | undefined, signal: AbortSignal): AsyncGenerator<[section: string, Named]> {
  const { checks = [], agents = [] } = root ? await checkBrain(root, signal) : {};
  for (const check of checks) yield ["brain", check];
  const uses = root ? usesOf(agents) : installedHarnesses().map((harness) => ({ harness, needsSandbox: false }));
  if (!root && uses.length === 0) {
    yield ["machine", ["harness", failed(`none of ${HARNESSES.join(", ")} is on PATH; install one`)]];
  }
  if (agents.some(({ harness }) => harness === "acp")) yield ["acp", ["tools", warning(NOT_TRIED)]];
  for (const use of uses) for await (const check of checkHarness(use, signal)) yield [use.harness, check];
}

function usesOf(agents: Agent[]): HarnessUse[] {
  return HARNESSES.flatMap((harness) => {
    const users = agents.filter((agent) => agent.harness === harness);
    return users.length > 0 ? { harness, needsSandbox: users.some(({ sandbox }) => sandbox) } : [];
  });
}

function lineOf({ section, name, status, message }: Check, previous: Check | undefined): string {
  const line = `  ${(status === "failed" ? "FAILED" : status).padEnd(7)}  ${name}: ${message}`;
  if (section === previous?.section) return line;
  return `${previous ? "\n" : ""}${section}\n${line}`;
}
