import { PassThrough } from "node:stream";
import * as z from "zod";
import { findExecutable } from "../../system/environment.ts";
import { Failure } from "../../system/failure.ts";
import { logPath } from "../../system/log.ts";
import type { DrivenTurn, HarnessExit, Launcher } from "../driver.ts";

// Codex skips a hook that it does not trust, without a word, and trust is a hash of its own making. So it is asked
// before every turn: a hash that we computed or kept could go stale with an upgrade, and leave the run unguarded.

const TIMEOUT_SECONDS = 30;

const hookSchema = z.object({ key: z.string(), source: z.string(), currentHash: z.string() });
const listSchema = z.object({ data: z.array(z.object({ hooks: z.array(hookSchema) })) });

type Listing = HarnessExit & { hooks: z.output<typeof hookSchema>[] };

/** Asks Codex which hooks it has under `flags`. Unless `started`, the turn ends here, with nothing done. */
export async function listHooks({ brain: { root } }: DrivenTurn, launch: Launcher, flags: string[]): Promise<Listing> {
  if (!findExecutable("codex", root)) throw new Failure("codex is not on PATH");
  const requests = [
    { id: "hello", method: "initialize", params: { clientInfo: { name: "brainframe", version: "1" } } },
    { method: "initialized" },
    { id: "hooks", method: "hooks/list", params: { cwds: [root] } },
  ];
  // It ends with its input, answered or not.
  const stdin = new PassThrough();
  for (const request of requests) stdin.write(`${JSON.stringify(request)}\n`);
  let hooks: Listing["hooks"] = [];
  function observe({ id, result }: Record<string, unknown>): undefined {
    if (id !== "hooks") return;
    hooks = listSchema.safeParse(result).data?.data[0]?.hooks ?? [];
    stdin.end();
  }
  const exit = await launch({ argv: ["codex", "app-server", ...flags], stdin, timeout: TIMEOUT_SECONDS, observe });
  return { ...exit, hooks, started: exit.started && exit.stop !== "signal" };
}

/** The value of `hooks.state` that trusts the `count` hooks which our flags define, and no other. */
export function trustFor({ agent }: DrivenTurn, { hooks }: Listing, count: number) {
  const ours = hooks.filter(({ source }) => source === "sessionFlags");
  if (ours.length !== count) {
    throw new Failure(`codex did not take the hooks that guard its tools; see ${logPath(agent.name)}, or update it`);
  }
  return Object.fromEntries(ours.map(({ key, currentHash }) => [key, { enabled: true, trusted_hash: currentHash }]));
}
