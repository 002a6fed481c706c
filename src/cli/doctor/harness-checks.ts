import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { findExecutable } from "../../system/environment.ts";
import { describe, lineOf } from "../../system/failure.ts";
import { oneLine, shorten } from "../../system/text.ts";
import { SECOND } from "../../system/time.ts";
import { type HarnessName, whyNoSandbox } from "../harness-list.ts";
import { attempt, failed, type Named, ok, type Result, warning } from "./check.ts";
import { withScratchHome } from "./scratch-home.ts";
import { type Observation, runTrial } from "./trial.ts";
import { ANOTHER_VERSION, judge, judgeSandbox } from "./verdicts.ts";

const VERSION_TIMEOUT = 90 * SECOND;
const SANDBOX_TOPICS = ["reading", "writing", "environment", "network", "work"] as const;

export interface HarnessUse {
  harness: HarnessName;
  /** Whether an agent would not run without one. */
  needsSandbox: boolean;
}

/** Tries one installed CLI: first without a sandbox, which is the control, and then in one. */
export async function* checkHarness(use: HarnessUse, signal: AbortSignal): AsyncGenerator<Named> {
  const { harness } = use;
  const version = await checkVersion(harness, signal);
  yield ["version", version];
  if (version.status !== "ok") return;

  const control = await observe(harness, false, signal);
  if (!Array.isArray(control)) return yield ["tools", control];
  yield ["tools", judge("tools", [control])];

  const confined = missingSandbox(use) ?? (await observe(harness, true, signal));
  yield ["gate", judge("gate", Array.isArray(confined) ? [control, confined] : [control])];
  if (!Array.isArray(confined)) return yield ["sandbox", confined];
  yield ["sandbox", ok("its components are installed")];
  for (const topic of SANDBOX_TOPICS) yield [topic, judgeSandbox(topic, confined, control)];
}

function checkVersion(harness: HarnessName, signal: AbortSignal): Promise<Result> {
  return attempt(async () => {
    const file = findExecutable(harness, "/");
    if (!file) return failed(`${harness} is not on PATH; install it, or change harness in bf.yaml`);
    const ask = (cwd: string) => promisify(execFile)(file, ["--version"], { cwd, signal, timeout: VERSION_TIMEOUT });
    return withScratchHome(ask).then(
      ({ stdout, stderr }) => ok(`${oneLine(stdout || stderr)}, at ${file}`),
      ({ stderr = "", killed }: { stderr?: string; killed?: boolean }) =>
        failed(killed ? versionTooSlow(file) : versionFailure(file, stderr)),
    );
  });
}

function versionTooSlow(file: string): string {
  return `${file} --version gave no answer in ${VERSION_TIMEOUT / SECOND} s; try again when the machine is less busy`;
}

/** A broken install and a version manager's shim both end here, and only the program's own words tell them apart. */
function versionFailure(file: string, stderr: string): string {
  const [firstLine] = stderr.trim().split("\n");
  const words = firstLine ? ` (${shorten(oneLine(firstLine), 200)})` : "";
  return `${file} --version fails with an empty home folder${words}; reinstall it, or if that is a shim, put the program itself on PATH`;
}

async function observe(harness: HarnessName, sandbox: boolean, signal: AbortSignal): Promise<Observation[] | Result> {
  try {
    return await runTrial({ harness, sandbox, signal });
  } catch (error) {
    return failed(`a turn ${sandbox ? "in the sandbox " : ""}did not finish (${describe(error)}); ${ANOTHER_VERSION}`);
  }
}

function missingSandbox({ harness, needsSandbox }: HarnessUse): Result | undefined {
  const fault = whyNoSandbox(harness);
  return fault && (needsSandbox ? failed : warning)(lineOf(fault));
}
