// pi and its login stay outside the sandbox. Each command of its shell gets a new one.
import fs from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../system/environment.ts";
import type { DrivenTurn, SessionLink } from "../driver.ts";
import { inSandbox } from "../sandbox/bubblewrap.ts";
import type { SandboxPolicy } from "../sandbox/policy.ts";
import { askingOwner, openProxyFor } from "../sandbox/session-proxy.ts";
import { FILE_TOOLS_BUSY, REFUSALS } from "./pi-report.ts";

/** It lasts as long as pi's process, and asks whoever owns the turn under way. */
export async function openSessionProxy(turn: DrivenTurn, { network }: SandboxPolicy, link: SessionLink) {
  const onRefusal = (reason: string) => {
    try {
      fs.appendFileSync(join(turn.scratch(), REFUSALS), `${reason}\n`);
    } catch {
      // The command has the reason too, in the body of the proxy's answer.
    }
  };
  await openProxyFor(link, turn.scratch(), { network, ask: askingOwner(link), onRefusal });
}

/** What pi's shell runs in place of `command`. */
export function sandboxedCommand(turn: DrivenTurn, policy: SandboxPolicy, command: string): string {
  const argv = inSandbox(policy, turn.scratch(), ["/bin/bash", "-c", command]);
  // pi runs the calls of one response at once, so a command could put a link where a file tool has been let through.
  const wait = `while [ -e ${shellQuote(join(turn.scratch(), FILE_TOOLS_BUSY))} ]; do /bin/sleep 0.02; done`;
  return `${wait}\nexec ${argv.map(shellQuote).join(" ")}`;
}
