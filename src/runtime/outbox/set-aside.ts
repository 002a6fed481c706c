import { newId } from "../../system/ids.ts";
import { logPath } from "../../system/log.ts";
import type { Needs } from "../jobs/context.ts";
import { tellOnce } from "./notices.ts";

/** It names no file, since the agent chose those names and a notice reads as bf's own words. */
export function tellOfSetAside(runtime: Needs<"config" | "store">, agent: string): void {
  const what = `While ${agent} worked, files appeared that Git or an agent CLI would run outside the sandbox.`;
  tellOnce(
    runtime,
    `set aside ${newId()}`,
    `${what} I have set them aside where I could; ${logPath(agent)} lists them.`,
    { agent },
  );
}

export function tellOfUnchecked(runtime: Needs<"config" | "store">, agent: string | undefined): void {
  const what = `I could not check what ${agent ?? "an agent"} left in its sandbox's folders.`;
  const remedy =
    "Before you run Git or an agent CLI there, look for new hooks and settings; docs/sandbox.md lists them.";
  tellOnce(runtime, `unchecked ${newId()}`, `${what} ${remedy}`, { agent });
}
