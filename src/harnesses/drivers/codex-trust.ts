import { PassThrough } from "node:stream";
import * as z from "zod";
import { findExecutable } from "../../system/environment.ts";
import { Failure } from "../../system/failure.ts";
import { logPath } from "../../system/log.ts";
import type { DrivenTurn, HarnessExit, Launcher } from "../driver.ts";
import { asFlags, hookEventsOf, type Settings } from "./codex-settings.ts";

// Codex skips a hook that it does not trust, without a word, and trust is a hash of its own making. So it is asked
// at every start: a hash that we computed or kept could go stale with an upgrade, and leave the run unguarded.

const TIMEOUT_SECONDS = 30;

const hookSchema = z.object({
  key: z.string(),
  source: z.string(),
  currentHash: z.string(),
  enabled: z.boolean().optional(),
  trustStatus: z.string().optional(),
});
const listSchema = z.object({ data: z.array(z.object({ hooks: z.array(hookSchema) })) });

type Hook = z.output<typeof hookSchema>;
/** `skills` is the result of `skills/list`, which is asked for only when the agent has skills. */
type Listing = HarnessExit & { hooks: Hook[]; skills: unknown };

export const CLIENT_INFO = { name: "brainframe", version: "1" };

/** Asks Codex for its hooks and skills under `settings`. Unless `started`, the turn ends here, with nothing done. */
export async function listHooksAndSkills(turn: DrivenTurn, launch: Launcher, settings: Settings): Promise<Listing> {
  const { flags, cwd } = settings;
  if (!findExecutable("codex", turn.brain.root)) throw new Failure("codex is not on PATH");
  const lists = turn.skillFolders.length > 0 ? ["hooks", "skills"] : ["hooks"];
  const requests = [
    { id: "hello", method: "initialize", params: { clientInfo: CLIENT_INFO } },
    { method: "initialized" },
    ...lists.map((id) => ({ id, method: `${id}/list`, params: { cwds: [cwd] } })),
  ];
  // It ends with its input, answered or not.
  const stdin = new PassThrough();
  for (const request of requests) stdin.write(`${JSON.stringify(request)}\n`);
  const results = new Map<unknown, unknown>();
  function observe({ id, result }: Record<string, unknown>): undefined {
    if (!lists.some((list) => list === id)) return;
    results.set(id, result);
    if (results.size === lists.length) stdin.end();
  }
  const argv = ["codex", "app-server", ...flags];
  const exit = await launch({ argv, cwd, stdin, timeout: TIMEOUT_SECONDS, observe });
  const started = exit.started && exit.stop !== "signal";
  return { ...exit, started, hooks: ourHooksIn(results.get("hooks")), skills: results.get("skills") };
}

/** Trusts the hooks that our flags define, and no other. */
export function trustFlags(turn: DrivenTurn, hooks: Hook[]): string[] {
  requireAll(turn, hooks);
  const state = hooks.map(({ key, currentHash }) => [key, { enabled: true, trusted_hash: currentHash }]);
  return asFlags({ "hooks.state": Object.fromEntries(state) });
}

/** Throws unless a result of `hooks/list` shows that each of our hooks will run. */
export function requireHooksActive(turn: DrivenTurn, result: unknown): void {
  const active = ourHooksIn(result).filter(({ enabled, trustStatus }) => enabled && trustStatus === "trusted");
  requireAll(turn, active);
}

function ourHooksIn(result: unknown): Hook[] {
  const hooks = listSchema.safeParse(result).data?.data[0]?.hooks ?? [];
  return hooks.filter(({ source }) => source === "sessionFlags");
}

function requireAll(turn: DrivenTurn, hooks: Hook[]): void {
  if (hooks.length === hookEventsOf(turn).length) return;
  throw new Failure(`codex did not take the hooks that guard its tools; see ${logPath(turn.agent.name)}, or update it`);
}
