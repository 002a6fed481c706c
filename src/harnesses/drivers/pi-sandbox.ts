// pi and its login stay outside the sandbox. Each command of its shell gets a new one.
import fs from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../system/environment.ts";
import type { DrivenTurn, SessionLink } from "../driver.ts";
import { environmentOf, proxySocketIn, sandboxLauncher } from "../sandbox/bubblewrap.ts";
import type { AskAboutHost } from "../sandbox/hosts.ts";
import type { SandboxPolicy } from "../sandbox/policy.ts";
import { openProxy } from "../sandbox/proxy.ts";
import { FILE_TOOLS_BUSY, REFUSALS } from "./pi-report.ts";

const NOBODY_TO_ASK = "it is not listed. The owner can add it to sandbox.network in bf.yaml.";

/** It lasts as long as pi's process, and asks whoever owns the turn under way. */
export async function openSessionProxy(turn: DrivenTurn, { network }: SandboxPolicy, link: SessionLink) {
  const ask: AskAboutHost = async (host, gone) =>
    link.owner ? (await link.owner.ask({ kind: "host", host }, gone)).denial : NOBODY_TO_ASK;
  const onRefusal = (reason: string) => {
    try {
      fs.appendFileSync(join(turn.scratch(), REFUSALS), `${reason}\n`);
    } catch {
      // The command has the reason too, in the body of the proxy's answer.
    }
  };
  const close = await openProxy(proxySocketIn(turn.scratch()), { network, ask, onRefusal });
  if (link.stopped.aborted) close();
  else link.stopped.addEventListener("abort", close);
}

/** What pi's shell runs in place of `command`. */
export function sandboxedCommand(turn: DrivenTurn, policy: SandboxPolicy, command: string): string {
  const variables = Object.entries(environmentOf(policy)).map(([name, value]) => `${name}=${value}`);
  const argv = [
    "/usr/bin/env",
    "-i",
    ...variables,
    ...sandboxLauncher(policy, turn.scratch()),
    "/bin/bash",
    "-c",
    command,
  ];
  // pi runs the calls of one response at once, so a command could put a link where a file tool has been let through.
  const wait = `while [ -e ${shellQuote(join(turn.scratch(), FILE_TOOLS_BUSY))} ]; do /bin/sleep 0.02; done`;
  return `${wait}\nexec ${argv.map(shellQuote).join(" ")}`;
}
